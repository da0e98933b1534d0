#!/usr/bin/env bash
# The checks that take too long for CI: each way to install the R package with a release build of
# its own, and the whole audit of the gap.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-tools.sh
bindings/r/test.sh checkout git tarball
PROXFIT_CASES=20000 cargo test --locked --release --test audit -- --nocapture
