#!/bin/bash
# Intel's ittapi, which Debian 12 lacks, for building and testing --itt.
set -euo pipefail

prefix=$1/ittapi
[[ -f $prefix/lib/libittnotify.a ]] && exit
if ! command -v micromamba >/dev/null; then
    echo "ittapi needs micromamba; the tests of --itt will be skipped" >&2
    exit 1
fi
micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge ittapi-static=3.26.7
