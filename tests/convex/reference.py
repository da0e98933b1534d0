#!/usr/bin/env python3
"""Write reference.json: small problems solved by CVXPY, and by glmnet through reference.R."""

import json
import subprocess
import tempfile
from pathlib import Path

import cvxpy as cp
import numpy as np

HERE = Path(__file__).parent
PENALTIES = {
    "exclusive": lambda w: cp.sum_squares(cp.sum(w, axis=0)) / 2,
    "lasso": cp.sum,
    "group": lambda w: cp.sum(cp.norm(w, 2, axis=1)),
    "ridge": lambda w: cp.sum_squares(w) / 2,
    "exclusive-feature": lambda w: cp.sum_squares(cp.sum(w, axis=1)) / 2,
    "group-class": lambda w: cp.sum(cp.norm(w, 2, axis=0)),
}
SINGLY = [[], ["weights"], ["offsets"], ["factors"], ["standardize"], ["alpha"], ["no-intercept"]]
TOGETHER = ["weights", "offsets", "factors", "standardize"]
LAMBDA = 0.03


def make_data(classes, seed):
    """The factors include a zero, and average 1 so that glmnet does not rescale them."""
    rng, rows = np.random.default_rng(seed), 40
    labels = np.arange(rows) % classes
    x = (0.5 * rng.normal(size=(classes, 5))[labels] + rng.normal(size=(rows, 5))) * [1, 3, 0.5, 1, 2] + [0, 1, 0, 2, 0]
    return {
        "x": (x * (rng.random(x.shape) < 0.7)).round(2),
        "labels": labels,
        "weights": rng.integers(1, 5, rows),
        "offsets": (0.4 * rng.normal(size=(rows, 1 if classes == 2 else classes))).round(2),
        "factors": np.array([0.5, 2, 1, 0, 1.5]),
    }


def by_cvxpy(data, penalty, uses):
    """The objective at CVXPY's point, which is never below the minimum."""
    x, truth = data["x"], np.eye(data["labels"].max() + 1)[data["labels"]]
    shares = data["weights"] / data["weights"].sum() if "weights" in uses else np.full(len(x), 1 / len(x))
    factors = data["factors"] if "factors" in uses else np.ones(x.shape[1])
    if "standardize" in uses:
        factors = factors * np.sqrt(shares @ (x - shares @ x) ** 2)
    margin, nu = (1, 2) if "margin" in uses else (0, 1)
    alpha, columns = 0.6 if "alpha" in uses else 1, data["offsets"].shape[1]

    w, b = cp.Variable((x.shape[1], columns)), cp.Variable((1, columns))
    z = x @ w + np.full((len(x), 1), "no-intercept" not in uses) @ b + ("offsets" in uses) * data["offsets"]
    z = cp.hstack([np.zeros((len(x), 1)), z]) if columns == 1 else z
    losses = cp.log_sum_exp(nu * (z + margin * (1 - truth)), axis=1) / nu - cp.sum(cp.multiply(z, truth), axis=1)
    seen = cp.abs(np.diag(factors) @ w)
    objective = shares @ losses + LAMBDA * (alpha * PENALTIES[penalty](seen) + (1 - alpha) * PENALTIES["ridge"](seen))
    cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL, tol_gap_abs=1e-10, tol_gap_rel=1e-10, tol_feas=1e-10)
    return {"objective": float(objective.value)}


def by_glmnet(data, penalty, uses):
    with tempfile.TemporaryDirectory() as folder:
        for name, array in data.items():
            np.savetxt(f"{folder}/{name}", array)
        command = ["Rscript", HERE / "reference.R", folder, penalty, str(LAMBDA), *uses]
        lambda_max, *weights = map(float, subprocess.check_output(command).split())
    return {"lambda_max": lambda_max, "weights": weights}


def main():
    sets = {"two": make_data(2, 1), "three": make_data(3, 2)}

    def solve(peer, pairs, options):
        return [
            {"data": name, "penalty": penalty, "lambda": LAMBDA, "uses": uses, **peer(sets[name], penalty, uses)}
            for name, penalty in pairs
            for uses in options
            if penalty != "ridge" or "alpha" not in uses
        ]

    every_pair = [(name, penalty) for name in sets for penalty in PENALTIES]
    reference = {
        "data": {name: {key: array.tolist() for key, array in data.items()} for name, data in sets.items()},
        "cvxpy": solve(by_cvxpy, every_pair, [*SINGLY, ["margin"], TOGETHER, [*TOGETHER, "margin", "alpha"]]),
        "glmnet": solve(
            by_glmnet,
            [("two", "lasso"), ("three", "lasso"), ("three", "group")],
            SINGLY + [TOGETHER[:2] + TOGETHER[3:]],
        ),
    }
    (HERE / "reference.json").write_text(json.dumps(reference).replace('{"data"', '\n{"data"').strip() + "\n")


if __name__ == "__main__":
    main()
