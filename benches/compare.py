#!/usr/bin/env python3
"""Time proxfit and its peers on a folder of svmlight files with numeric labels, on one thread.

Every objective is recomputed from the returned coefficients. Run `cargo build --release` first.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
from problems import Data, Problem, load
from runs import Run, print_header, print_row, run_peer, run_proxfit

# Paths end at 0.01 of lambda_max, but for these.
DEEPER = {"r52": 0.001, "news20-binary": 0.001}
# Lambdas that cross-validation chooses for the penalties with dense solutions.
PREDICTIVE = {"news20": {"ridge": 1e-6, "group-class": 1e-4, "exclusive-feature": 1e-6}}
PATIENCE = 900


def report(problem: Problem, where: str, solver: str, run: Run, ours: Run | None = None) -> None:
    """The excess is the most by which our objective passes the peer's at any lambda, relatively."""
    done, ratio, excess = len(run.objectives), "", ""
    if ours:
        ratio = f"{run.seconds / ours.seconds:.1f}"
        excess = f"{(ours.objectives[:done] / run.objectives - 1).max():.0e}"
    objective = f"{run.objectives[-1]:.7f}" if done == len(problem.lambdas) else f"gave up after {done}"
    figures = f"{run.seconds:.3g}", f"{run.megabytes:.0f}", objective, ratio, excess
    print_row(problem.data.path.stem, problem.penalty, where, solver, *figures)


def compare(problem: Problem, where: str, peers: list[str]) -> None:
    """A later peer is stopped once it is well behind the first."""
    ours, runs = run_proxfit(problem), list[Run]()
    report(problem, where, "proxfit", ours)
    for peer in peers:
        hint = ours.objectives[0] if peer == "scikit-learn" else ours.features
        try:
            runs.append(run_peer(peer, problem, hint, 60 + runs[0].seconds if runs else PATIENCE))
            report(problem, where, peer, runs[-1], ours)
        except RuntimeError as error:
            print_row(problem.data.path.stem, problem.penalty, where, peer, "", "", error, "", "")


def path(data: Data, penalty: str, peers: list[str]) -> None:
    ratio = DEEPER.get(data.path.stem, 0.01)
    compare(Problem(data, penalty, data.lambda_max(penalty) * np.geomspace(1, ratio, 100)), f"path to {ratio}", peers)


def lasso(data: Data) -> None:
    path(data, "lasso", ["glmnet"])


def group(data: Data) -> None:
    if data.columns > 1:
        path(data, "group", ["glmnet", "adelie"])


def single(data: Data) -> None:
    for ratio in [0.1, 0.01, 0.001] if data.columns == 1 else []:
        problem = Problem(data, "lasso", np.array([ratio * data.lambda_max("lasso")]))
        compare(problem, f"at {ratio}", ["liblinear", "skglm"])


def dense(data: Data) -> None:
    for penalty, strength in PREDICTIVE.get(data.path.stem, {}).items():
        peers = ["scikit-learn"] if penalty == "ridge" else []
        compare(Problem(data, penalty, np.array([strength])), f"{strength}", peers)


SUITES: dict[str, Callable[[Data], None]] = {"lasso": lasso, "group": group, "single": single, "dense": dense}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", help="file names without .svm; by default all")
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    arguments = parser.parse_args()
    names = arguments.sets or sorted(file.stem for file in arguments.folder.glob("*.svm"))
    columns = "data", "penalty", "lambda", "solver", "seconds", "peak MB", "last objective", "our speed-up", "excess"
    print_header("Against the peers", *columns)
    for name in names:
        data = load(arguments.folder / f"{name}.svm")
        for suite in arguments.suites:
            SUITES[suite](data)


if __name__ == "__main__":
    main()
