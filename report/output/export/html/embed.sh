#!/bin/sh
# Usage: embed.sh NAME FILE...
# Prints C source that defines NAME as the files' bytes and a NUL.
set -eu
name=$1
shift
bytes=$(od -An -v -to1 "$@")
echo "const char ${name}[] = \"\""
echo "$bytes" | sed 's/ /\\/g; s/.*/"&"/'
echo ';'
