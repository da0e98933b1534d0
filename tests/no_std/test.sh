#!/usr/bin/env bash
# Proves that the core needs no Rust std. The C library is built as a `#![no_std]` crate with its own
# allocator and panic handler, which rustc refuses if any dependency brings in std. A C program then
# fits and predicts through it, linked with nothing but libc.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
cd "$root"
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
built=$CARGO_TARGET_DIR/no-std

cargo rustc --locked --package proxfit-c --target-dir "$CARGO_TARGET_DIR" \
    --profile no-std --no-default-features --crate-type staticlib
"${CC:-cc}" -std=c99 -Wall -Wextra -pedantic -Werror -Iinclude -Ibindings/cpp/tests \
    tests/no_std/probe.c bindings/cpp/tests/allocator.c "$built/libproxfit.a" -o "$built/probe" \
    -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign,--wrap=free

"$built/probe" >"$built/probe.log" || {
    echo "failed at: $(tail -n 1 "$built/probe.log")" >&2
    exit 1
}
