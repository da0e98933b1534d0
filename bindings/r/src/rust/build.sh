#!/bin/sh
# Puts the static C library at rust/libproxfit.a.
#
#   PROXFIT_LIBRARY    a libproxfit.a that was built from the same sources: nothing is compiled
#   CARGO_TARGET_DIR   where cargo keeps its work, to reuse it between installs
set -eu
cd "$(dirname "$0")"

provide() {
    cmp -s "$1" libproxfit.a || cp "$1" libproxfit.a
}

if [ -n "${PROXFIT_LIBRARY:-}" ]; then
    provide "$PROXFIT_LIBRARY"
    exit
fi

PATH="$PATH:${HOME:-}/.cargo/bin"
if ! command -v cargo >/dev/null; then
    echo "proxfit needs cargo and rustc, and there is no cargo on the PATH" >&2
    exit 1
fi
rustc --version

# The release tarball brings its manifest and every crate.
if [ -f vendor.tar.xz ]; then
    trap 'rm -rf vendor' EXIT
    tar -xf vendor.tar.xz
    set -- --frozen --config 'source.crates-io.replace-with="vendor"' \
        --config 'source.vendor.directory="vendor"'
else
    sh manifest.sh
fi

target=${CARGO_TARGET_DIR:-target}
cargo rustc --release --package proxfit-c --lib --crate-type staticlib --target-dir "$target" "$@"
provide "$target/release/libproxfit.a"
