#!/bin/bash
# A recent gcc, to test the plugin with. Its C++ driver is a package of its own.
set -euo pipefail

prefix=$1/gcc
[[ -x $prefix/bin/g++ ]] && exit
if ! command -v micromamba >/dev/null; then
    echo "a recent gcc needs micromamba; its tests will be skipped" >&2
    exit 1
fi
micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge gcc=16 gxx=16
