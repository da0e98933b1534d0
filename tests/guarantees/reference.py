"""Writes reference.json: the bounds from their formulas in NumPy, and two minima from CVXPY.

Run as: python tests/guarantees/reference.py > tests/guarantees/reference.json
"""

import json
from itertools import combinations
from typing import Any

import cvxpy
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
# CVXPY does not declare its functions to the type checker.
cp: Any = cvxpy
DELTA, NORM_LIMIT, X_LIMIT, UNIT, Q = 0.05, 90.0, 4.0, 0.75, 0.5


def ramp(margins: Array) -> float:
    return float(np.clip(1 - margins, 0, 1).mean())


def bounds(x: Array, labels: NDArray[np.int64], w: Array) -> dict[str, list[float]]:
    """Each bound as its empirical, complexity and confidence terms. `x` includes any constant."""
    (n, d), columns = x.shape, w.shape[1]
    scores = x @ w if columns > 1 else np.hstack([np.zeros((n, 1)), x @ w])
    truth = np.eye(scores.shape[1], dtype=bool)[labels]
    margins = np.where(truth, scores, -scores)[:, -columns:]
    sigma, lengths = np.linalg.norm(x, axis=0).max(), np.abs(w).sum(axis=0)
    worst = 2 * NORM_LIMIT * X_LIMIT * np.sqrt(2 * np.log(2 * d) / n)
    deviation = np.sqrt(np.log(1 / DELTA) / (2 * n))

    j = np.maximum(np.ceil(np.log2(lengths / UNIT)), 0)
    fitted = [
        ramp(margins),
        np.mean(2 * UNIT * 2**j * sigma * np.sqrt(2 * np.log(2 * d)) / n),
        np.mean(3 * np.sqrt(np.log(2 * columns * (j + 1) * (j + 2) / DELTA) / (2 * n))),
    ]
    leads = scores[truth] - np.where(truth, -np.inf, scores).max(axis=1)
    rungs = [
        [
            ramp(rho * leads / np.linalg.norm(lengths)),
            2 * np.sqrt(np.pi) * rho * sigma * np.sqrt(2 * scores.shape[1] * np.log(2 * d)) / n,
            3 * np.sqrt(np.log(2 * (k + 1) * (k + 2) / DELTA) / (2 * n)),
        ]
        for k, rho in enumerate(2 ** (np.arange(60) / 2) / 8)
    ]
    result = {
        "fixed": [ramp(margins), worst, deviation],
        "fitted": fitted,
        "margin": min(rungs, key=sum),
    }
    if columns == 1:
        result["lq"] = [np.logaddexp(0, -margins).mean(), worst, NORM_LIMIT * X_LIMIT * deviation]
    return result


def problem(classes: int, intercept: bool, size: float, seed: int) -> dict[str, Any]:
    """A few distinct rows, which the sample repeats so that the best margin is not the first."""
    random, repeats = np.random.default_rng(seed), 500
    columns = classes if classes > 2 else 1
    x = np.round(size * random.uniform(-1, 1, (12, 3)), 2)
    spreads = np.array([2.0, 0.1, 1.0, 4.0][:columns])
    w = np.round(random.normal(size=(3 + intercept, columns)) * spreads, 2)
    full = np.hstack([x, np.ones((12, int(intercept)))])
    labels = (full @ w).argmax(axis=1) if classes > 2 else (full @ w > 0)[:, 0].astype(np.int64)
    labels[0] = (labels[0] + 1) % classes
    given = {
        "x": x.ravel(),
        "labels": labels,
        "weights": w[:3].ravel(),
        "intercepts": w[3:].ravel(),
    }
    lists = {name: values.tolist() for name, values in given.items()}
    return lists | {"repeats": repeats} | bounds(np.tile(full, (repeats, 1)), np.tile(labels, repeats), w)


def minima() -> dict[str, Any]:
    """Theorem 1's two problems, for the exclusive norm and budget 1, on non-separable data."""
    x = np.array([(-3, 1), (-5, 1), (6, -1), (-3, 0), (-5, -3), (3, -3), (3, 5), (-1, -3)])
    labels = np.arange(8) % 3
    y = 2 * np.eye(3)[labels] - 1
    w, a = cp.Variable((2, 3)), cp.Variable((8, 3))
    margins = cp.multiply(y, x @ w)
    gains = [
        cp.norm(cp.hstack([cp.norm(w[:, s], 1) for s in subset]))
        + cp.sum(cp.hstack([1 - margins[i, s] for s in subset]))
        + sum(cp.pos(1 - margins[k, s]) for k in range(8) for s in range(3) if k != i or s not in subset)
        for i in range(8)
        for size in (1, 2, 3)
        for subset in combinations(range(3), size)
    ]
    worst = cp.max(cp.hstack([cp.sum(cp.pos(1 - margins)), *gains]))
    cp.Problem(cp.Minimize(worst)).solve(cp.CLARABEL)
    pull = cp.norm(cp.max(cp.abs(x.T @ cp.multiply(a, y)), axis=0))
    cp.Problem(cp.Maximize(cp.sum(a)), [a >= 0, a <= 1, pull <= 1]).solve(cp.CLARABEL)
    values = {"x": x, "labels": labels, "robust_minimiser": w.value, "regularised_dual": a.value}
    return {name: np.ravel(np.array(value)).tolist() for name, value in values.items()}


def main() -> None:
    shapes = [(2, True, 3.0), (2, False, 0.5), (3, True, 0.5), (4, False, 3.0)]
    problems = [problem(*shape, seed) for seed, shape in enumerate(shapes)]
    settings = {"delta": DELTA, "norm_limit": NORM_LIMIT, "x_limit": X_LIMIT, "unit": UNIT, "q": Q}
    print(json.dumps(settings | {"problems": problems, "minima": minima()}))


if __name__ == "__main__":
    main()
