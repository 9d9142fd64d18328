#!/bin/bash
# Firefox's WebDriver, which Debian 12 lacks.
set -euo pipefail

prefix=$1/geckodriver
[[ -x $prefix/bin/geckodriver ]] && exit
if ! command -v micromamba >/dev/null; then
    echo "geckodriver needs micromamba; the tests in Firefox will be skipped" >&2
    exit 1
fi
micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge --no-deps geckodriver=0.37.1
