#!/bin/bash
# Usage: lint.sh CACHE_FOLDER
# Runs eslint and tsc on the JavaScript that exports embed, and eslint on that of the tests.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
tools=$(realpath --canonicalize-missing "$1")/page
bash "$here/install_tools.sh" "$tools"
cd "$here/../../../.."
status=0
NODE_PATH=$tools/node_modules "$tools/node_modules/.bin/eslint" --max-warnings 0 \
    --config report/output/export/html/eslint.config.cjs report/output/export/html tests || status=1
"$tools/node_modules/.bin/tsc" --project report/output/export/html/tsconfig.json || status=1
exit "$status"
