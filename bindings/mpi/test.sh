#!/usr/bin/env bash
# Builds and installs proxfit-mpi, and runs it under mpiexec. It needs cmake, MPICH or Open MPI, and python3.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
target=${CARGO_TARGET_DIR:-$root/target}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# Open MPI would refuse more ranks than cores, and to run as root.
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

fail() {
    echo "$(tail -n 40 log)"$'\n'"$*" >&2
    exit 1
}

{
    cmake -S "$root" -B build -DPROXFIT_MPI=ON -DPROXFIT_CARGO_PROFILE=dev -DPROXFIT_CARGO_TARGET_DIR="$target" \
        -DCMAKE_C_FLAGS="-Wall -Wextra -pedantic -Werror"
    cmake --build build
    cmake --install build --prefix prefix
    cargo build --locked --manifest-path "$root/Cargo.toml" --package proxfit-cli --target-dir "$target"
} >log 2>&1 || fail "the build failed"
rm -r build
program=$work/prefix/bin/proxfit-mpi
proxfit=$target/debug/proxfit

# Five shards of one class each, with so many of 40 features in each example.
write_shards() {
    awk -v name="$1" -v filled="$2" 'BEGIN {
        for (class = 0; class < 5; class++) for (row = 0; row < 30 + 20 * class; row++) {
            line = class
            for (t = 1; t <= 40; t++)
                if (t == class + 1 || 40 * rand() < filled) line = line " " t ":" (t == class + 1) + 3 * rand()
            print line > (name "-" class ".svm")
        }
    }'
    cat "$1"-?.svm >"$1.svm"
}

# The objectives in two reports must be within the gaps of each other.
compare() {
    python3 - "$@" <<'END'
import json, sys
shared, alone = (json.load(open(name))["path"] for name in sys.argv[1:])
assert len(shared) == len(alone) and all(fit["converged"] for fit in shared)
assert all(-b["gap"] <= a["objective"] - b["objective"] <= a["gap"] for a, b in zip(shared, alone))
END
}

echo "one to four ranks"
write_shards dense 40
write_shards sparse 3
: >empty.svm
for job in "dense exclusive" "sparse group"; do
    read -r data penalty <<<"$job"
    options=(--penalty "$penalty" --lambda "0.05,0.01" --tol 1e-6 --json)
    "$proxfit" fit "$data.svm" "${options[@]}" >alone.json
    for ranks in 1 2 3 4; do
        timeout 600 mpiexec -n "$ranks" "$program" fit "$data"-?.svm empty.svm "${options[@]}" -o model \
            >shared.json 2>log </dev/null || fail "$ranks ranks failed on $data data"
        compare shared.json alone.json
    done
    "$proxfit" predict model "$data.svm" | wc -l | grep -qx 350 || fail "the model does not predict"
done
timeout 600 mpiexec -n 2 "$program" cv dense-?.svm --validation sparse.svm --n-lambda 3 -o model >log 2>&1 </dev/null ||
    fail "cv failed"
"$proxfit" coef model --lambda best >log
rm model

# Each of three ranks must end with status 1 and this message. The second first runs a line of shell.
all_fail() {
    local cause=$1 setup=$2
    shift 2
    # shellcheck disable=SC2016
    local run='"$@"; echo "status $?" >&2'
    timeout 600 mpiexec -n 1 sh -c "$run" sh "$program" "$@" : -n 1 sh -c "$setup; $run" sh "$program" "$@" \
        : -n 1 sh -c "$run" sh "$program" "$@" >log 2>&1 </dev/null || fail "the job hung or was killed"
    [ "$(grep -c "^error: on rank 1: .*$cause" log) $(grep -c '^status 1$' log)" = "3 3" ] || fail "expected: $cause"
    [ -z "$(find . -maxdepth 1 -name '*model*')" ] || fail "a model was left"
}

echo "faults on one rank"
printf '1 1:1\n1 2:x\n' >bad.svm
all_fail "bad.svm: line 2" : fit dense-0.svm bad.svm dense-2.svm -o model
all_fail "absent.svm" : fit dense-0.svm absent.svm dense-2.svm -o model
! timeout 600 mpiexec -n 2 "$program" fit dense-0.svm absent.svm >log 2>&1 </dev/null || fail "mpiexec gave status 0"
# Its solver needs gigabytes, and the other ranks little.
awk 'BEGIN { for (row = 0; row < 200000; row++) print row % 400, "1:" row % 7 }' >tall.svm
all_fail "not enough memory" "ulimit -d 500000" fit dense-0.svm tall.svm dense-2.svm --lambda 0.1 -o model
