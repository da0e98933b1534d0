"""Fits with one Python peer for runs.py, and prints the best time.

Each peer prepares its input, and returns the call to time and a function that reads its result.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from problems import Data, Floats, Problem
from scipy.sparse import csc_matrix, issparse

# Coefficients for each lambda, with the intercepts in the first row.
Prepared = tuple[Callable[[], Any], Callable[[Any], list[Floats]]]


def liblinear(problem: Problem, _: float) -> Prepared:
    """The intercept is unpenalised, and the tolerance is tight enough to converge."""
    from liblinear import liblinearutil

    x, labels = problem.data.x, problem.data.labels
    examples = liblinearutil.problem(labels, csc_matrix(x).tocsr(), bias=1)
    settings = f"-s 6 -B 1 -R -e 1e-4 -q -c {1 / (len(labels) * problem.lambdas[0])}"

    def read(model: Any) -> list[Floats]:
        weights, intercept = model.get_decfun(model.get_labels().index(1))
        return [np.array([intercept, *weights])[:, None]]

    return lambda: liblinearutil.train(examples, liblinearutil.parameter(settings)), read


def liblinear_svm(problem: Problem, _: float) -> Prepared:
    """The squared hinge at its defaults: no intercept, and for ridge the dual solver."""
    from liblinear import liblinearutil

    data = problem.data
    examples = liblinearutil.problem(data.labels, csc_matrix(data.x).tocsr())
    settings = f"-s {1 if problem.penalty == 'ridge' else 5} -q -c {1 / (len(data.labels) * problem.lambdas[0])}"

    def read(model: Any) -> list[Floats]:
        places = [model.get_labels().index(label) for label in range(len(data.classes))[-data.columns :]]
        return [np.column_stack([[0, *model.get_decfun(place)[0]] for place in places])]

    return lambda: liblinearutil.train(examples, liblinearutil.parameter(settings)), read


def skglm(problem: Problem, _: float) -> Prepared:
    """Its proximal Newton solver, compiled before it is timed."""
    from skglm import SparseLogisticRegression

    def fit(strength: float) -> Any:
        model = SparseLogisticRegression(alpha=strength, tol=1e-3 * strength, max_iter=100)
        return model.fit(problem.data.x, problem.data.labels)

    fit(problem.data.lambda_max("lasso") / 2)
    return lambda: fit(problem.lambdas[0]), lambda model: [np.append(model.intercept_, model.coef_)[:, None]]


def adelie(problem: Problem, _: float) -> Prepared:
    import adelie

    data = problem.data
    x = adelie.matrix.sparse(data.x) if issparse(data.x) else data.x
    glm = adelie.glm.multinomial(data.truth) if data.columns > 1 else adelie.glm.binomial(1.0 * data.labels)
    starts = np.arange(0, data.x.shape[1], problem.group_size)
    weights = np.sqrt(np.diff(starts, append=data.x.shape[1]))
    # It divides the loss by the number of classes.
    options = {"lmda_path": problem.lambdas / data.columns, "groups": starts, "penalty": weights}

    def read(state: Any) -> list[Floats]:
        pairs = zip(state.intercepts, state.betas, strict=True)
        return [np.vstack([b, w.toarray().reshape(-1, data.columns)]) for b, w in pairs]

    return lambda: adelie.grpnet(x, glm, **options, early_exit=False, progress_bar=False, n_threads=1), read


def scikit_learn(problem: Problem, objective: float) -> Prepared:
    """Ridge by L-BFGS in single precision, stopped as soon as it is within our tolerance of the objective."""
    from scipy.optimize import minimize
    from sklearn.linear_model import LogisticRegression

    data = problem.data
    x = np.ascontiguousarray(data.x, np.float32)

    def stop_there(intermediate_result: Any) -> None:
        if intermediate_result.fun <= (1 + 1e-4) * objective:
            raise StopIteration

    def minimize_until_there(*arguments: Any, **options: Any) -> Any:
        return minimize(*arguments, **options | {"callback": stop_there})

    def fit() -> Any:
        model = LogisticRegression(C=1 / (len(data.labels) * problem.lambdas[0]), tol=0, max_iter=10_000)
        with patch("scipy.optimize.minimize", minimize_until_there):
            return model.fit(x, data.labels)

    return fit, lambda model: [np.vstack([model.intercept_, model.coef_.T])]


def read_problem(folder: Path, penalty: str) -> Problem:
    values, shape = np.fromfile(folder / "values"), tuple(np.fromfile(folder / "shape").astype(int))
    if (folder / "starts").exists():
        rows, starts = (np.fromfile(folder / name).astype(np.int32) for name in ("rows", "starts"))
        x = csc_matrix((values, rows, starts), shape)
    else:
        x = values.reshape(shape, order="F")
    classes, labels = np.unique(np.fromfile(folder / "labels"), return_inverse=True)
    group_size = int(np.fromfile(folder / "group_size")[0])
    return Problem(Data(folder, x, classes, labels), penalty, np.fromfile(folder / "lambdas"), group_size)


PEERS = {
    "liblinear": liblinear,
    "liblinear-svm": liblinear_svm,
    "skglm": skglm,
    "adelie": adelie,
    "scikit-learn": scikit_learn,
}


def main() -> None:
    peer, folder, penalty, hint, seconds, repeats = sys.argv[1:]
    prepare = PEERS[peer]
    fit, read = prepare(read_problem(Path(folder), penalty), float(hint))
    times: list[float] = []
    while sum(times) < float(seconds) and len(times) < int(repeats):
        start = time.perf_counter()
        result = fit()
        times.append(time.perf_counter() - start)
    with open(f"{folder}/entries", "wb") as file:
        for step, coefficients in enumerate(read(result)):
            features, columns = np.nonzero(coefficients)
            np.column_stack([np.full(len(features), step), features, columns, coefficients[features, columns]]).tofile(
                file
            )
    print(min(times))


if __name__ == "__main__":
    main()
