#!/usr/bin/env bash
# Installs the peers, builds `smile`, and prints the tables of docs/performance.md.
#
#   scripts/benchmark.sh                                  everything
#   scripts/benchmark.sh peers --methods ht nb            one part (peers, whole_cost, scaling, reading,
#                                                         memory, python_package, parts, estimators,
#                                                         protocols, shapes or report)
#   scripts/benchmark.sh report OLD-SMILE                 the report, beside another build's
#   scripts/benchmark.sh releases OLD-SMILE               this build against the last release's
#
# It needs Python 3.11 or later, a JDK, and SMILE_DATA_DIR naming a folder with the files that
# benchmark/reading.py lists.
set -euo pipefail
: "${SMILE_DATA_DIR:?name the folder that holds the real streams}"
root=$(cd "$(dirname "$0")/.." && pwd)
venv=$root/target/benchmark-venv

[ -d "$venv" ] || python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check river scikit-learn "$root"
# Only MOA's jar is used, and none of CapyMOA's large dependencies.
"$venv/bin/pip" install --quiet --disable-pip-version-check --no-deps capymoa==0.15.1
cargo build --quiet --release --locked --manifest-path "$root/Cargo.toml"
export SMILE=$root/target/release/smile

if [ $# -gt 0 ]; then
    exec "$venv/bin/python" "$root/scripts/benchmark/$1.py" "${@:2}"
fi
for part in peers whole_cost scaling reading memory python_package parts estimators protocols shapes report; do
    "$venv/bin/python" "$root/scripts/benchmark/$part.py"
done
