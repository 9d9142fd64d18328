#!/bin/bash
# Usage: install_tools.sh FOLDER
# Installs the packages of package-lock.json into FOLDER, unless they are there already.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
folder=$1
cmp --silent "$here/package-lock.json" "$folder/installed.json" && exit 0
mkdir -p "$folder"
cp "$here/package.json" "$here/package-lock.json" "$folder"
npm ci --silent --prefix "$folder"
cp "$here/package-lock.json" "$folder/installed.json"
