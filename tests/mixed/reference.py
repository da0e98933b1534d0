"""Writes reference.json: CVXPY's minimum for every mixed norm and both losses, on three problems.

Run as: python tests/mixed/reference.py > tests/mixed/reference.json
"""

import json
from itertools import product
from typing import Any

import cvxpy
import numpy as np

# CVXPY does not declare its functions to the type checker.
cp: Any = cvxpy
EXPONENTS = ["1", "1.5", "2", "3", "inf"]


def problem(rows: int, features: int, classes: int, with_options: bool, seed: int) -> dict[str, Any]:
    """Noisy labels from a linear model, on features with zeros and unequal scales."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, features)) * (random.random((rows, features)) < 0.8)
    scores = x @ random.normal(size=(features, classes)) + random.normal(size=(rows, classes))
    x = x * random.uniform(0.5, 2, features) + (np.arange(features) == 1)
    columns = 1 if classes == 2 else classes
    data = {
        "classes": classes,
        "x": x.round(2),
        "labels": scores.argmax(axis=1),
        "weights": np.ones(rows),
        "offsets": np.zeros((rows, columns)),
        "factors": np.ones(features),
        "intercept": classes > 2,
        "standardize": with_options,
        "alpha": 0.7 if with_options else 1.0,
        "lambda": 0.04,
    }
    if with_options:
        data["weights"] = random.integers(0, 4, rows).astype(float)
        data["offsets"] = (0.3 * random.normal(size=(rows, columns))).round(2)
        data["factors"] = np.append(0, random.uniform(0.5, 2, features - 1).round(2))
    return data


def minimum(data: dict[str, Any], loss: str, p: float, q: float, by: str, unpowered: bool) -> float:
    """The objective at CVXPY's solution, so never below the true minimum."""
    x, shares = data["x"], data["weights"] / data["weights"].sum()
    columns = data["offsets"].shape[1]
    w, intercepts = cp.Variable((x.shape[1], columns)), cp.Variable((1, columns))
    scores = x @ w + data["offsets"] + np.full((len(x), 1), float(data["intercept"])) @ intercepts
    truth = np.eye(data["classes"])[data["labels"]][:, -columns:]
    if loss == "hinge":
        losses = cp.sum(cp.pos(1 - cp.multiply(2 * truth - 1, scores)), axis=1)
    else:
        normaliser = cp.logistic(scores[:, 0]) if columns == 1 else cp.log_sum_exp(scores, axis=1)
        losses = normaliser - cp.sum(cp.multiply(truth, scores), axis=1)

    spreads = np.sqrt(shares @ (x - shares @ x) ** 2) if data["standardize"] else 1
    seen = np.diag(data["factors"] * spreads) @ w
    groups = seen.T if by == "class" else seen
    lengths = cp.hstack([cp.norm(groups[group], p) for group in range(groups.shape[0])])
    penalty = cp.norm(lengths, q) if unpowered or q == np.inf else cp.sum(lengths**q) / q
    mixed = data["alpha"] * penalty + (1 - data["alpha"]) * cp.sum_squares(seen) / 2
    objective = shares @ losses + data["lambda"] * mixed
    task = cp.Problem(cp.Minimize(objective))
    task.solve(solver="CLARABEL", tol_gap_abs=1e-9, tol_gap_rel=1e-9, tol_feas=1e-9)
    if task.status not in ("optimal", "optimal_inaccurate"):
        raise RuntimeError(f"{task.status}: {loss}, p {p}, q {q}, by {by}")
    return float(objective.value)


def with_minima(data: dict[str, Any]) -> dict[str, Any]:
    """For each loss, grouping and form, a table of minima: p down, q across."""
    tables = [
        {
            "loss": loss,
            "by": by,
            "unpowered": unpowered,
            "minima": [
                round(minimum(data, loss, float(p), float(q), by, unpowered), 12)
                for p, q in product(EXPONENTS, repeat=2)
            ],
        }
        for loss, by, unpowered in product(["log", "hinge"], ["class", "feature"], [False, True])
    ]
    flat = {name: value.ravel().tolist() if isinstance(value, np.ndarray) else value for name, value in data.items()}
    return flat | {"exponents": EXPONENTS, "tables": tables}


if __name__ == "__main__":
    problems = {
        "plain": problem(30, 5, 3, False, 1),
        "wide": problem(10, 12, 2, False, 2),
        "options": problem(36, 5, 4, True, 3),
    }
    print(json.dumps({name: with_minima(data) for name, data in problems.items()}, separators=(",", ":")))
