#!/usr/bin/env bash
# Installs missing packages, builds build/pixlog, and decodes the sample capture to build/sample.db.
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=doc/setup.sh
. "$source/doc/setup.sh"

need_packages "${build_packages[@]}"
build_in build
cd "$source"
set -x
build/pixlog decode data/dump.bin data/scene.bin -o build/sample.db --force
build/pixlog query build/sample.db \
    'SELECT site_id, outcome, t_hit, instance, candidate_count FROM queries WHERE x = 100 AND y = 45'
