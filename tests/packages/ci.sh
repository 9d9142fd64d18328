#!/bin/bash
# actionlint, which Debian 12 lacks, checks the workflow in docs/ci.md.
set -euo pipefail

prefix=$1/actionlint
[[ -x $prefix/bin/actionlint ]] && exit
if ! command -v micromamba >/dev/null; then
    echo "actionlint needs micromamba; the check of the workflow will be skipped" >&2
    exit 1
fi
micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge actionlint=1.7.12
