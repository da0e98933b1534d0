"""Writes reference.json: CVXPY's minimum for random choices of groups, sums, bounds, losses and labels.

Run as: python tests/composite/reference.py > tests/composite/reference.json
"""

import json
from typing import Any

import cvxpy
import numpy as np

# CVXPY does not declare its functions to the type checker.
cp: Any = cvxpy
PROBLEMS, FITS_EACH = 20, 24
# JSON has no infinity, so a bound of this size stands for none.
UNBOUNDED = 1e9


def problem(random: np.random.Generator, is_multi_label: bool) -> dict[str, Any]:
    """Noisy labels from a linear model, on correlated features with zeros and unequal scales."""
    rows, features, classes = (int(random.choice(sizes)) for sizes in ([14, 30, 45], [4, 7, 16], [2, 2, 3, 4]))
    x = random.normal(size=(rows, features)) + random.choice([0, 1]) * random.normal(size=(rows, 1))
    x *= random.random((rows, features)) < random.choice([0.4, 1])
    scores = x @ random.normal(size=(features, classes)) + 2 * random.normal(size=(rows, classes))
    x = x * random.choice([0.2, 1, 1, 5], features) + (np.arange(features) == 1)
    truth = np.eye(classes)[np.append(np.arange(classes), scores.argmax(axis=1)[classes:])]
    if is_multi_label:
        truth = np.column_stack([scores > 0.5, np.full((rows, random.integers(2)), random.integers(2))])
    columns = 1 if classes == 2 and not is_multi_label else truth.shape[1]
    return {
        "multi_label": is_multi_label,
        "x": x.round(2),
        "truth": truth.astype(int),
        "weights": np.append(np.ones(classes), random.integers(0, 4, rows - classes) ** random.integers(2)),
        "offsets": (random.choice([0, 0.3]) * random.normal(size=(rows, columns))).round(2),
    }


def choose_options(random: np.random.Generator, data: dict[str, Any]) -> dict[str, Any]:
    (rows, features), classes = data["x"].shape, data["truth"].shape[1]
    penalty = str(random.choice(["exclusive"] * 3 + ["lasso"] * 3 + ["group"] * 2 + ["ridge", "exclusive-feature"]))
    options: dict[str, Any] = {
        "penalty": penalty,
        "loss": str(random.choice(["log"] * 4 + ["squared-hinge"] * 3 + ["hinge"])),
        "lambda": float(random.choice([0.003, 0.02, 0.1])),
        "alpha": float(random.choice([1, 1, 0.6])),
        "intercept": bool(random.random() < 0.8),
        "standardize": bool(random.random() < 0.3),
        "factors": np.ones(features),
    }
    if random.random() < 0.4:
        options["factors"] = random.uniform(0.5, 2, features).round(2)
        # On few rows an unpenalised feature might separate the classes.
        options["factors"][1] *= rows < 30 or random.random() < 0.3
    if not data["multi_label"] and random.random() < 0.4:
        options["class_weights"] = "balanced" if random.random() < 0.5 else random.integers(1, 5, classes)
    if options["loss"] == "hinge":
        return options
    if penalty in ("lasso", "exclusive") and random.random() < 0.6:
        options["group_ratio"] = float(random.choice([0, 0.05, 0.3, 0.5, 0.9, 1]))
    if (penalty in ("group", "exclusive") or "group_ratio" in options) and random.random() < 0.7:
        options["groups"] = 3 * random.integers(0, features // 2 + 1, features)
    for name, sign in ("lower", -1), ("upper", 1):
        if random.random() < 0.4:
            options[name] = sign * random.choice([0, 0, 0.1, 0.5, UNBOUNDED], random.choice([1, features]))
    if "lower" in options and "upper" in options and max(-options["lower"].min(), options["upper"].max()) < 1:
        options["lambda"] *= random.integers(2)
    return options


def penalty_of(seen: Any, options: dict[str, Any]) -> Any:
    labels = options.get("groups", np.arange(seen.shape[0]))
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    group = sum(np.sqrt(len(members)) * cp.norm(seen[members], "fro") for members in groups)
    within = groups if "groups" in options and "group_ratio" not in options else [np.arange(seen.shape[0])]
    own = {
        "lasso": cp.sum(cp.abs(seen)),
        "group": group,
        "ridge": cp.sum_squares(seen) / 2,
        "exclusive": sum(cp.sum(cp.square(cp.sum(cp.abs(seen[members]), axis=0))) for members in within) / 2,
        "exclusive-feature": cp.sum(cp.square(cp.sum(cp.abs(seen), axis=1))) / 2,
    }[options["penalty"]]
    ratio, alpha = options.get("group_ratio", 0), options["alpha"]
    terms = [(alpha * (1 - ratio), own), (alpha * ratio, group), (1 - alpha, cp.sum_squares(seen) / 2)]
    # A term of strength 0 would leave CVXPY with variables that nothing bounds.
    return sum(options["lambda"] * share * term for share, term in terms if options["lambda"] * share > 0)


def minimum(data: dict[str, Any], options: dict[str, Any]) -> float:
    """The objective at CVXPY's solution, brought within the bounds, so never below the true minimum."""
    x, truth, weights, offsets = data["x"], data["truth"], data["weights"], data["offsets"]
    if "class_weights" in options:
        given = options["class_weights"]
        weights = weights * (truth @ (1 / (weights @ truth) if isinstance(given, str) else given))
    shares, truth = weights / weights.sum(), truth[:, -offsets.shape[1] :]
    varies = np.ptp(truth[shares > 0], axis=0) > 0
    truth, offsets = truth[:, varies], offsets[:, varies]
    w, intercepts = cp.Variable((x.shape[1], truth.shape[1])), cp.Variable((1, truth.shape[1]))
    scores = x @ w + offsets + np.full((len(x), 1), float(options["intercept"])) @ intercepts
    margins = cp.multiply(2 * truth - 1, scores)
    if options["loss"] != "log":
        losses = cp.sum(cp.pos(1 - margins) ** (1 if options["loss"] == "hinge" else 2), axis=1)
    elif data["multi_label"] or truth.shape[1] == 1:
        losses = cp.sum(cp.logistic(-margins), axis=1)
    else:
        losses = cp.log_sum_exp(scores, axis=1) - cp.sum(cp.multiply(truth, scores), axis=1)

    spreads = np.sqrt(shares @ (x - shares @ x) ** 2) if options["standardize"] else 1
    objective = shares @ losses + penalty_of(np.diag(options["factors"] * spreads) @ w, options)
    lower = np.broadcast_to(options.get("lower", -UNBOUNDED), x.shape[1])
    upper = np.broadcast_to(options.get("upper", UNBOUNDED), x.shape[1])
    constraints = [w[t] >= lower[t] for t in np.flatnonzero(lower > -UNBOUNDED)]
    constraints += [w[t] <= upper[t] for t in np.flatnonzero(upper < UNBOUNDED)]
    task = cp.Problem(cp.Minimize(objective), constraints)
    try:
        task.solve(solver="CLARABEL", tol_gap_abs=1e-10, tol_gap_rel=1e-10, tol_feas=1e-10, max_step_fraction=0.9)
    except cp.SolverError:
        task.solve(solver="SCS", eps=1e-10, max_iters=500_000)
    if task.status not in ("optimal", "optimal_inaccurate"):
        raise RuntimeError(f"{task.status}: {options}")
    w.value = np.clip(w.value, lower[:, None], upper[:, None])
    return float(objective.value)


def flat(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value.ravel().tolist() if isinstance(value, np.ndarray) else value for name, value in fields.items()}


def with_fits(seed: int) -> dict[str, Any]:
    random = np.random.default_rng(seed)
    data = problem(random, is_multi_label=seed % 3 == 2)
    choices = [choose_options(random, data) for _ in range(FITS_EACH)]
    return flat(data) | {
        "fits": [flat(options) | {"minimum": round(minimum(data, options), 12)} for options in choices]
    }


if __name__ == "__main__":
    print(json.dumps([with_fits(seed) for seed in range(PROBLEMS)], separators=(",", ":")))
