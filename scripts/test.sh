#!/usr/bin/env bash
# Runs all the tests. scripts/install-tools.sh installs what they need.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/.venv/bin:$PATH

cargo test --locked --workspace
python tests/proofs/lemmas.py
