#!/usr/bin/env bash
# Makes small wrong changes to the core, and lists those that no test notices.
#
#     scripts/mutants.sh SET SHARD [OPTION...]
#
# SET is `solvers`, `certificates`, `models` or `operators`. SHARD `0/9` takes every ninth change,
# and `0/1` all. The options, such as `--jobs 2`, go to cargo-mutants. Its reports go to
# target/mutants-SET, where survivors.txt lists the survivors.
set -euo pipefail
cd "$(dirname "$0")/.."

others=()
case ${1:-}:${2:+shard} in
solvers:shard) files=('solver/**' 'norm/**' 'kernel/**') ;;
certificates:shard)
    files=('solver/certificate/**' 'solver/unpenalised/**' solver/delivery.rs solver/hinge/proof.rs
        solver/hinge/penalty.rs loss/log/dual.rs penalty/regulariser.rs penalty/thresholds.rs rounding.rs
        linear/pivoted.rs problem/coefficients.rs loss/traits.rs penalty/operator.rs)
    # These functions of those files only steer the solvers.
    others=(--exclude-re '\b(in_units_of|keeps_every_feature|sees_l1_norms_of_features|first_lambda|typical_slope|violations|observe|release_one_sided)\b')
    ;;
models:shard) files=('design/**' 'problem/**' 'quadratic/**' 'linear/**') ;;
operators:shard) files=('penalty/**' 'loss/**' guarantee/bounds.rs guarantee/lq_bound.rs) ;;
*)
    echo "usage: scripts/mutants.sh solvers|certificates|models|operators SHARD [OPTION...]" >&2
    exit 2
    ;;
esac
report=target/mutants-$1 shard=$2
shift 2
options=("$@")
cargo mutants --version >/dev/null 2>&1 || cargo install --locked --debug cargo-mutants
rm -rf "$report"
mkdir -p "$report"
: >"$report/survivors.txt"
# A wrong size must fail to allocate, and not fill the machine.
ulimit -v $((8 << 20))

# The tests end at their first failure, which is an unstable option of the harness. Status 2 means
# that some changes survived, and 3 that some ran out of time.
mutate() {
    cargo mutants --package proxfit --profile mutants "${files[@]/#/--file=src/}" "${options[@]}" \
        --cargo-arg="--config=target.'cfg(all())'.runner=['env','RUSTC_BOOTSTRAP=1']" \
        "$@" -Zunstable-options --fail-fast || [[ $? == [23] ]]
}

# The quickest tests catch most. Only their survivors meet the slower ones.
mutate "${others[@]}" --shard "$shard" --sharding round-robin --output "$report/quick" \
    --timeout 20 --cargo-arg=--lib -- -- --skip path::
mapfile -t survivors < <(sed 's/[][\.*^$+?(){}|]/\\&/g; s/.*/--re=^&$/' "$report/quick/mutants.out/missed.txt")
if ((${#survivors[@]})); then
    mutate "${survivors[@]}" --output "$report/slow" --timeout 60 \
        --cargo-arg=--lib --cargo-arg=--test=operators --cargo-arg=--test=guarantees -- -- --skip effort:: --skip varied::
    # No pattern can leave out the mutants that delete a field, so that round has tried some others.
    comm -12 <(sort "$report/quick/mutants.out/missed.txt") <(sort "$report/slow/mutants.out/missed.txt") \
        >"$report/survivors.txt"
fi
