#!/usr/bin/env bash
# The viewer and the report in headless Chromium.  The tests are in src/viewer/web/test/.
set -euo pipefail

for program in "${CHROMIUM:-chromium}" npm sqlite3 pngtopnm python3; do
    if ! command -v "$program" >/dev/null; then
        printf '1..1\nok 1 - browser # SKIP no %s\n' "$program"
        exit
    fi
done
exec "$PIXLOG_SOURCE/src/viewer/web/npm-run" test
