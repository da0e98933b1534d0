#!/bin/sh
# Regenerates include/proxfit.h from bindings/c. With --check, fails if that would change it.
set -eu
cd "$(dirname "$0")/../../.."
header=$(cargo run --quiet --locked --manifest-path bindings/c/header/Cargo.toml \
    --target-dir "${CARGO_TARGET_DIR:-target}/header")
if [ "${1:-}" != --check ]; then
    printf '%s\n' "$header" >include/proxfit.h
elif ! printf '%s\n' "$header" | diff -u include/proxfit.h -; then
    echo "include/proxfit.h is stale: run bindings/c/header/update.sh" >&2
    exit 1
fi
