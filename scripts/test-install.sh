#!/usr/bin/env bash
# Installs the committed `smile` from a path, a git URL and the built packages, with cargo and
# with pip, and builds the examples from another crate.
# Each installation is then tried in an empty folder.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# The builds share one folder and one lock file, so that dependencies are not compiled again for
# each. Nothing is optimised, so the programs that are run have to be short.
export CARGO_TARGET_DIR=$root/target/install CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_INCREMENTAL=0
cd "$work"

install_and_run() {
    local name=$1
    cargo install --quiet --debug --locked --root "$work/$name" "${@:2}"
    (
        cd "$name"
        bin/smile init
        # Unoptimised, the whole grid would take a quarter of an hour.
        sed -E 's/rows=[0-9]+/rows=50/' quickstart.toml >short.toml
        bin/smile run short.toml >/dev/null 2>&1
    )
    test -s "$name/results/short/report.html"
}

git clone --quiet "$root" checkout
install_and_run path --path checkout
install_and_run git --git "file://$work/checkout"

cargo package --quiet --workspace --exclude smile-python --no-verify --manifest-path checkout/Cargo.toml
for package in "$CARGO_TARGET_DIR"/package/smile-{bench,learn}-*.crate; do
    tar -xzf "$package"
done
# The package's lock file expects smile-learn in a registry, so that one entry has to change.
patch="patch.crates-io.smile-learn.path=\"$(echo "$work"/smile-learn-*)\""
cargo update --quiet --workspace --config "$patch" --manifest-path smile-bench-*/Cargo.toml
install_and_run package --path smile-bench-*/ --config "$patch"

cargo new --quiet --vcs none user
cp -r checkout/examples checkout/Cargo.lock user
cd user
echo 'smile-bench = { path = "../checkout" }' >>Cargo.toml
sed -n '/^\[profile.dev\]/,$p' ../checkout/Cargo.toml >>Cargo.toml
cargo run --quiet --example library
cargo run --quiet --example own_method -- eval 'rbf(rows=2000)' -m centroid -m 'smile(pool=[centroid, ht])'
cargo run --quiet --example own_grid

# The Python package is installed into a fresh environment each time. The wheel is tried on every
# Python given in SMILE_PYTHONS, with no Rust on the path.
cd "$work"
count=0
export MATURIN_PEP517_ARGS="--profile dev"

pip_install_and_run() {
    local venv=$work/$1-venv
    "${3:-python3}" -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check "$2"
    cp checkout/examples/own_method.py "$venv"
    (cd "$venv" && export PATH=$venv/bin && python own_method.py >/dev/null &&
        smile eval 'rbf(rows=2000)' --plugin own_method.py -m centroid)
}

pip_install_and_run path ./checkout
pip_install_and_run git "git+file://$work/checkout"
path-venv/bin/pip install --quiet --disable-pip-version-check build
# `build` makes the source package, and then the wheel from it. The package's files have old dates,
# so cargo would reuse the last build of our crates unless that is removed.
cargo clean --quiet --manifest-path checkout/Cargo.toml --profile dev \
    --package smile-bench --package smile-learn --package smile-python
path-venv/bin/python -m build --outdir dist checkout >/dev/null
for python in ${SMILE_PYTHONS:-python3}; do
    pip_install_and_run "wheel-$((++count))" dist/*.whl "$python"
done
