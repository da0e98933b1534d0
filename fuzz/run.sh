#!/usr/bin/env bash
# Runs each fuzz target for so many seconds, and stops at the first finding.
#
#     fuzz/run.sh SECONDS [asan] [TARGET...]
#
# By default it uses the stable toolchain, no sanitiser and a fixed seed; `asan` takes the nightly
# toolchain and a new seed. Inputs that reach new code go to fuzz/corpus, and a failing one to
# fuzz/artifacts.
set -euo pipefail
cd "$(dirname "$0")"
if [[ ! ${1:-} =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: fuzz/run.sh SECONDS [asan] [TARGET...]" >&2
    exit 2
fi
seconds=$1
shift
cargo=(cargo) sanitiser=none seed=1
if [ "${1:-}" = asan ]; then
    cargo=(cargo +nightly) sanitiser=address seed=0
    shift
fi
[ $# -gt 0 ] || set -- reader label_sets table loader prox composite fit calls

cargo fuzz --version >/dev/null 2>&1 || cargo install --locked --debug cargo-fuzz
build=(--fuzz-dir . --sanitizer "$sanitiser" --target-dir "target/$sanitiser" --codegen-units 16)
"${cargo[@]}" fuzz build "${build[@]}"

mkdir -p corpus/{reader,label_sets,table,loader}
cp seeds/reader.svm corpus/reader
cp seeds/label_sets.svm corpus/label_sets
cp seeds/*.csv corpus/table
cp ../tests/fixtures/*.model seeds/*.model corpus/loader
for target; do
    log=target/$sanitiser/$target.log
    if ! RUST_BACKTRACE=0 "${cargo[@]}" fuzz run "${build[@]}" "$target" -- \
        -max_total_time="$seconds" -seed="$seed" -timeout=60 -len_control=0 -max_len=2048 >"$log" 2>&1; then
        tail -n 80 "$log" >&2
        exit 1
    fi
    echo "$target: $(grep '^Done' "$log")"
done
