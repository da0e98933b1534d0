#!/bin/bash
# Tests the R package. Each argument is a step, and the default is `check`.
#
#   check      R CMD check, with the examples, the vignette and the tests
#   lint       lintr
#   torture    the tests again, with a garbage collection at every 500th allocation
#   checkout   R CMD INSTALL of the last commit
#   git        remotes::install_git of the last commit
#   tarball    make the release tarball, and install it offline
#
# `check` and `torture` use the workspace's test build. The last three each compile their own.
set -euo pipefail
package=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$package/../.." && pwd)
built=$(cd "$root" && realpath -m "${CARGO_TARGET_DIR:-target}")/debug
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

use_workspace_build() {
    (cd "$root" && cargo build --locked --quiet)
    cc -I"$root/include" "$package/tools/peer.c" "$built/libproxfit.a" -lpthread -ldl -lm -o peer
    export PROXFIT_LIBRARY=$built/libproxfit.a PROXFIT_COMMAND=$built/proxfit
    export PROXFIT_C_PEER=$PWD/peer
}

try_installed() {
    Rscript -e 'library(proxfit, lib.loc = "library")' \
        -e 'fit <- proxfit(c(1, -1), 1:0, "lasso", lambda = 0.1, tol = 1e-10)' \
        -e 'stopifnot(abs(coef(fit)[2] - log(9)) < 1e-4)'
}

step_check() {
    use_workspace_build
    # The check reads the index of a package repository, so give it an empty one.
    mkdir -p repository/src/contrib
    touch repository/src/contrib/PACKAGES
    echo "options(repos = c(CRAN = 'file://$PWD/repository'))" >profile
    R CMD build "$package"
    local status=0
    R_PROFILE_USER=$PWD/profile R CMD check --no-manual proxfit_*.tar.gz || status=$?
    tail -n "$((status ? 80 : 5))" proxfit.Rcheck/tests/tinytest.Rout*
    [ "$status" = 0 ] && ! grep -E '^Status:.*WARNING' proxfit.Rcheck/00check.log
}

step_lint() {
    Rscript -e 'setwd(commandArgs(TRUE))' \
        -e 'lints <- lintr::lint_dir(pattern = "[.](R|Rmd)$")' \
        -e 'print(lints); quit(status = length(lints) > 0)' "$package"
}

step_torture() {
    use_workspace_build
    R CMD build --no-build-vignettes "$package"
    R CMD INSTALL -l library proxfit_*.tar.gz
    # The memory test would only repeat itself, and the test of each routine does its own torture.
    R_LIBS=$PWD/library Rscript -e 'library(proxfit); loadNamespace("glmnet")' \
        -e 'files <- dir(system.file("tinytest", package = "proxfit"), "^test", full.names = TRUE)' \
        -e 'files <- grep("memory|gctorture", files, value = TRUE, invert = TRUE)' \
        -e 'invisible(gctorture2(500))' \
        -e 'results <- lapply(files, tinytest::run_test_file, verbose = 1)' \
        -e 'for (result in results) print(result)' \
        -e 'stopifnot(vapply(results, tinytest::all_pass, NA))'
}

step_checkout() {
    git clone --quiet "$root" clone
    (cd clone && env -u CARGO_TARGET_DIR R CMD INSTALL -l ../library bindings/r)
    try_installed
    [ -z "$(git -C clone status --porcelain)" ]
}

step_git() {
    git clone --quiet "$root" clone
    env -u CARGO_TARGET_DIR R_LIBS="$PWD/library" Rscript \
        -e 'remotes::install_git(commandArgs(TRUE), subdir = "bindings/r", dependencies = FALSE)' \
        "file://$PWD/clone"
    try_installed
}

step_tarball() {
    (
        use_workspace_build
        "$package/tools/tarball.sh"
    )
    ls -l proxfit_*.tar.gz
    # An empty cargo home has no crates to fall back on.
    mkdir cargo-home
    env -u CARGO_TARGET_DIR CARGO_HOME="$PWD/cargo-home" CARGO_NET_OFFLINE=true \
        R CMD INSTALL -l library proxfit_*.tar.gz
    try_installed
}

unset PROXFIT_LIBRARY
for step in "${@:-check}"; do
    if ! declare -F "step_$step" >/dev/null; then
        echo "there is no step '$step'; see the top of $0" >&2
        exit 2
    fi
    mkdir -p "$scratch/$step/library"
    (
        cd "$scratch/$step"
        "step_$step"
    )
    echo "R package: $step passed"
done
