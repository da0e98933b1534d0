"""Two-class Lq fits against skglm: objectives, and CPU seconds on one thread.

Each objective is recomputed here from the returned weights. A time covers the fitting call alone,
after skglm's compilation.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from problems import Folder
from skglm.datafits import Logistic
from skglm.experimental import IterativeReweightedL1
from skglm.penalties import L0_5, L2_3
from skglm.solvers import AndersonCD
from sklearn.datasets import load_svmlight_file
from threadpoolctl import threadpool_limits

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "experiments"))
from lq_library import Floats, Setting, fit, print_table

# The exponents that skglm offers.
EXPONENTS = {"1/2": (0.5, L0_5), "2/3": (2 / 3, L2_3)}
# Lambda is the lasso's lambda_max over these.
DIVISORS = (10, 100)

# Weights and an intercept.
Solution = tuple[Floats, float]


@dataclass(frozen=True)
class Problem:
    x: Any
    signs: Floats
    exponent: str
    strength: float

    def objective(self, solution: Solution) -> float:
        weights, intercept = solution
        loss = np.logaddexp(0, -self.signs * (self.x @ weights + intercept)).mean()
        return float(loss + self.strength * (np.abs(weights) ** EXPONENTS[self.exponent][0]).sum())


def ours(solver: str, problem: Problem) -> Solution:
    settings: dict[str, Setting] = {"penalty": "lq", "q": EXPONENTS[problem.exponent][0], "solver": solver}
    labels = (problem.signs > 0).astype(np.int32)
    [model] = fit(problem.x, labels, {**settings, "lambda": np.array([problem.strength])})
    if not model.converged:
        sys.exit(f"solver {solver} did not converge at q = {problem.exponent}, lambda = {problem.strength}")
    weights = np.zeros(problem.x.shape[1])
    weights[model.features] = model.weights[:, 0]
    return weights, model.intercepts[0]


def anderson(problem: Problem) -> Solution:
    penalty = EXPONENTS[problem.exponent][1](problem.strength)
    values = AndersonCD(ws_strategy="fixpoint").solve(problem.x, problem.signs, Logistic(), penalty)[0]
    return values[:-1], values[-1]


def reweighted(problem: Problem) -> Solution:
    """This solver has no intercept."""
    penalty = EXPONENTS[problem.exponent][1](problem.strength)
    model = IterativeReweightedL1(Logistic(), penalty, AndersonCD(fit_intercept=False))
    return model.fit(problem.x, problem.signs).coef_, 0.0


SOLVERS: dict[str, Callable[[Problem], Solution]] = {
    "default": partial(ours, "auto"),
    "search": partial(ours, "search"),
    "AndersonCD": anderson,
    "reweighted": reweighted,
}


def measure(solve: Callable[[Problem], Solution], problem: Problem) -> tuple[float, float]:
    """The objective, and the CPU seconds."""
    start = time.process_time()
    solution = solve(problem)
    seconds = time.process_time() - start
    return problem.objective(solution), seconds


def compare(path: Path) -> None:
    x, labels = load_svmlight_file(str(path), zero_based=False)
    if np.unique(labels).size != 2:
        sys.exit(f"{path} must have two classes")
    # Both libraries get the layout that they work in: by columns.
    x = x.toarray(order="F") if 2 * x.nnz > x.shape[0] * x.shape[1] else x.tocsc()
    signs = np.where(labels == labels.max(), 1.0, -1.0)
    lambda_max = np.abs(x.T @ (signs - signs.mean())).max() / (2 * signs.size)
    rows, speedups, ratios, searches = [], [], [], []
    for exponent in EXPONENTS:
        for solve in (anderson, reweighted):
            solve(Problem(x, signs, exponent, lambda_max / 2))  # Compiles it.
        for divisor in DIVISORS:
            problem = Problem(x, signs, exponent, lambda_max / divisor)
            cells = [measure(solve, problem) for solve in SOLVERS.values()]
            default, search, peer, other_peer = cells
            speedups.append(peer[1] / default[1])
            ratios.append(default[0] / peer[0])
            searches.append(search[0] / min(peer[0], other_peer[0]))
            texts = [f"{objective:.5f} ({seconds:.2g})" for objective, seconds in cells]
            rows.append([exponent, f"/ {divisor}", *texts, f"{speedups[-1]:.1f}"])
    print_table(f"{path.stem}: objective (CPU seconds)", ["q", "lambda", *SOLVERS, "speed-up"], rows)
    print(f"The default's objective over AndersonCD's: {geometric_mean(ratios):.3f}, at most {max(ratios):.3f}.")
    print(f"The search's objective over skglm's best: at most {max(searches):.9f}.\n")


def against_skglm(folder: Folder) -> None:
    with threadpool_limits(1):
        for path in folder.files("golub", "news20-binary"):
            compare(path)
