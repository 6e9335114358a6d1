#!/usr/bin/env bash
# Makes results/recorded again: the shipped experiments that the manual quotes, or those that are named.
#
# SMILE_DATA_DIR names the folder with the streams (docs/reproduction.md). Nothing is downloaded, so
# the paper's experiments run on those of its streams that are there. Finished jobs are kept in
# target/results, and only the small outputs and the figures that the docs show are copied.
set -euo pipefail
: "${SMILE_DATA_DIR:?name the folder that holds the real streams}"
SMILE_DATA_DIR=$(realpath "$SMILE_DATA_DIR")
export SMILE_OFFLINE=1
cd "$(dirname "$0")/.."

if [ $# -eq 0 ]; then
    set -- paper paper-corrected ablation ablation-{layers,chunk-size,p-transform,evolution,smile-max} real-streams \
        state-of-the-art{,-shuffled,-delayed} smile-max{,-suite,-effort} imbalanced detectors suite
fi
if [ -z "${SMILE:-}" ]; then
    cargo build --release --locked
    SMILE=target/release/smile
fi

# Drops each figure with its caption, and the headings that are then left with nothing.
without_figures() {
    awk -v RS= -v ORS='\n\n' '
        /^!\[/ { getline; next }
        /^## / { heading = $0; subheading = ""; next }
        /^### / { subheading = $0; next }
        { if (heading) print heading; if (subheading) print subheading; heading = subheading = ""; print }' | sed '$d'
}

for name in "$@"; do
    work=target/results/$name
    "$SMILE" run "experiments/$name.toml" --out "$work" --skip-missing
    kept=results/recorded/$name
    rm -rf "$kept"
    mkdir -p "$kept/figures"
    cp "$work"/{runs,ranks}.parquet "$kept"
    for figure in $(grep -oh "$kept/figures/[^)]*" README.md docs/*.md | sort -u); do
        cp "$work/figures/${figure##*/}" "$figure"
    done
    without_figures <"$work/summary.md" >"$kept/summary.md"
done
