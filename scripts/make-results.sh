#!/usr/bin/env bash
# Makes results/ again: every shipped experiment on real data, or those that are named.
#
# SMILE_DATA_DIR names the folder with the streams (docs/reproduction.md). Nothing is downloaded, so
# the paper's experiments run on those of its streams that are there. Finished jobs are kept in
# target/results, and only the small outputs are copied to results/.
set -euo pipefail
: "${SMILE_DATA_DIR:?name the folder that holds the real streams}"
SMILE_DATA_DIR=$(realpath "$SMILE_DATA_DIR")
export SMILE_OFFLINE=1
cd "$(dirname "$0")/.."

if [ $# -eq 0 ]; then
    set -- paper paper-corrected ablation-{layers,chunk-size,p-transform,evolution} real-streams \
        state-of-the-art{,-shuffled,-delayed}
fi
if [ -z "${SMILE:-}" ]; then
    cargo build --release --locked
    SMILE=target/release/smile
fi

for name in "$@"; do
    work=target/results/$name
    "$SMILE" run "experiments/$name.toml" --out "$work" --skip-missing
    rm -rf "results/$name"
    mkdir -p "results/$name/figures"
    cp "$work"/{summary.md,runs.parquet,ranks.parquet} "results/$name"
    cp "$work"/figures/*.svg "results/$name/figures"
done
