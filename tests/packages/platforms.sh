#!/bin/bash
# The oldest glibc that treeprof supports, and Intel MPI's launcher. Debian 12 has neither.
set -euo pipefail

if ! command -v micromamba >/dev/null; then
    echo "glibc 2.34 and Intel MPI need micromamba; their tests will be skipped" >&2
    exit 1
fi
conda=(micromamba create --quiet --yes --channel conda-forge --prefix)
[[ $(uname -m) == x86_64 ]] || exit 0
[[ -d $1/glibc-2.34/x86_64-conda-linux-gnu ]] || "${conda[@]}" "$1/glibc-2.34" sysroot_linux-64=2.34
[[ -x $1/intel-mpi/bin/mpiexec.hydra ]] || "${conda[@]}" "$1/intel-mpi" --no-deps impi_rt=2021.17.0
