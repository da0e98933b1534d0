"""Paths and single fits beside the peers, on one thread. Every objective is recomputed from the coefficients."""

import numpy as np
from problems import Folder, Problem, load
from runs import Run, print_header, print_row, run_peer, run_proxfit
from scipy.sparse import issparse

# The last lambda of each path, over lambda_max.
PATHS = {
    "lasso": {
        "news20": 0.01,
        "r52": 0.001,
        "news20-binary": 0.001,
        "covtype-50k": 0.01,
        "usps": 0.01,
        "phoneme": 0.001,
        "corr-wide": 0.01,
        "corr-tall": 0.01,
        "digits": 0.01,
        "khan": 0.01,
        "golub": 0.01,
    },
    "group": {"news20": 0.01, "digits": 0.01, "khan": 0.01},
}
RIDGE = {"clinc-embed-train": 1e-5, "usps": 1e-3, "covtype-50k": 1e-4}
# With bounds, and with groups of so many neighbouring features: a row of pixels, or a band of frequencies.
BOUNDED = {"r52": 0.001, "news20-binary": 0.001, "usps": 0.01, "phoneme": 0.001, "golub": 0.01}
GROUP_SIZES = {"digits": 8, "usps": 16, "phoneme": 8, "khan": 8, "golub": 8, "news20-binary": 8}
SQUARED_HINGE = "news20", "r52", "news20-binary", "usps"
COLUMNS = "data", "penalty", "lambda", "solver", "seconds", "peak MB", "last objective", "our speed-up", "excess"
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


def paths(folder: Folder) -> None:
    print_header("Paths", *COLUMNS)
    for penalty, ratios in PATHS.items():
        for data in map(load, folder.files(*ratios)):
            ratio = ratios[data.path.stem]
            problem = Problem(data, penalty, data.lambda_max(penalty) * np.geomspace(1, ratio, 100))
            has_adelie = penalty == "group" and not issparse(data.x)
            compare(problem, f"path to {ratio}", ["glmnet", "adelie"] if has_adelie else ["glmnet"])


def single_lambdas(folder: Folder) -> None:
    print_header("One lasso lambda", *COLUMNS)
    for data in map(load, folder.files("news20-binary", "golub")):
        for ratio in 0.1, 0.01, 0.001:
            problem = Problem(data, "lasso", np.array([ratio * data.lambda_max("lasso")]))
            compare(problem, f"at {ratio}", ["liblinear", "skglm"])


def ridge(folder: Folder) -> None:
    print_header("One ridge fit to dense data", *COLUMNS)
    for data in map(load, folder.files(*RIDGE)):
        strength = RIDGE[data.path.stem]
        compare(Problem(data, "ridge", np.array([strength])), f"{strength}", ["scikit-learn"])


def bounds(folder: Folder) -> None:
    print_header("Lasso paths with no negative weight", *COLUMNS)
    for data in map(load, folder.files(*BOUNDED)):
        ratio = BOUNDED[data.path.stem]
        lambdas = data.lambda_max("lasso") * np.geomspace(1, ratio, 100)
        compare(Problem(data, "lasso", lambdas, lower=0), f"path to {ratio}", ["glmnet"])


def groups(folder: Folder) -> None:
    print_header("Paths with groups of features", *COLUMNS)
    for data in map(load, folder.files(*GROUP_SIZES)):
        size = GROUP_SIZES[data.path.stem]
        lambdas = data.lambda_max("group", size) * np.geomspace(1, 0.01, 100)
        compare(Problem(data, "group", lambdas, size), "path to 0.01", ["adelie"])


def squared_hinge(folder: Folder) -> None:
    print_header("One fit of the squared hinge", *COLUMNS)
    for data in map(load, folder.files(*SQUARED_HINGE)):
        for penalty in "ridge", "lasso":
            problem = Problem(data, penalty, np.array([1 / len(data.labels)]), loss="squared-hinge", intercept=False)
            compare(problem, "C = 1", ["liblinear-svm"])
