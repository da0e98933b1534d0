"""A benchmark problem, and its objective computed without any solver's help."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp
from sklearn.datasets import load_svmlight_file

Floats = NDArray[np.float64]
# p, q, and the axis of the features-by-classes weights that a group runs along.
NORMS = {
    "exclusive": (1, 2, 0),
    "lasso": (1, 1, 0),
    "group": (2, 1, 1),
    "ridge": (2, 2, 0),
    "exclusive-feature": (1, 2, 1),
    "group-class": (2, 1, 0),
}


@dataclass(frozen=True)
class Folder:
    path: Path
    chosen: list[str] | None

    def files(self, *names: str) -> list[Path]:
        """Those of the named sets that are chosen. It says which are missing."""
        files = [self.path / f"{name}.svm" for name in names if self.chosen is None or name in self.chosen]
        for file in files:
            if not file.is_file():
                print(f"{file} is missing", file=sys.stderr)
        return [file for file in files if file.is_file()]


@dataclass(frozen=True)
class Data:
    path: Path
    x: Any
    """By columns, and dense if it is more than half full."""
    classes: Floats
    labels: NDArray[np.intp]

    @property
    def columns(self) -> int:
        return 1 if len(self.classes) == 2 else len(self.classes)

    @property
    def truth(self) -> Floats:
        """1 where an example has a column's class, and otherwise 0."""
        return np.asarray(np.eye(len(self.classes))[self.labels][:, -self.columns :])

    def lambda_max(self, penalty: str, group_size: int = 1) -> float:
        gradient = self.x.T @ (self.truth - self.truth.mean(axis=0)) / len(self.labels)
        if penalty == "lasso":
            return float(np.abs(gradient).max())
        lengths, weights = group_lengths(gradient, group_size)
        return float((lengths / weights).max())


def group_lengths(matrix: Floats, size: int) -> tuple[Floats, Floats]:
    """The norm of each group of so many neighbouring rows, and the root of its number of rows."""
    groups = np.arange(len(matrix)) // size
    return np.sqrt(np.bincount(groups, (matrix**2).sum(axis=1))), np.sqrt(np.bincount(groups))


def load(path: Path) -> Data:
    x, y = load_svmlight_file(str(path), zero_based=False)
    classes, labels = np.unique(y, return_inverse=True)
    return Data(path, x.toarray(order="F") if 2 * x.nnz > x.shape[0] * x.shape[1] else x.tocsc(), classes, labels)


@dataclass(frozen=True)
class Problem:
    data: Data
    penalty: str
    lambdas: Floats
    group_size: int = 1
    """The groups are runs of so many features."""
    lower: float = -np.inf
    loss: str = "log"
    intercept: bool = True

    def objective(self, coefficients: Floats, strength: float) -> float:
        """The first row of the coefficients holds the intercepts."""
        data, used = self.data, np.flatnonzero(coefficients[1:].any(axis=1))
        weights = coefficients[1 + used]
        scores = data.x[:, used] @ weights + coefficients[0]
        if self.loss == "squared-hinge":
            losses = (np.maximum(1 - (2 * data.truth - 1) * scores, 0) ** 2).sum(axis=1)
        else:
            scores = np.hstack([np.zeros_like(scores), scores]) if data.columns == 1 else scores
            losses = logsumexp(scores, axis=1) - scores[np.arange(len(scores)), data.labels]
        if weights.min(initial=0) < self.lower:
            return np.inf
        if self.group_size > 1:
            return float(losses.mean() + strength * np.dot(*group_lengths(coefficients[1:], self.group_size)))
        p, q, axis = NORMS[self.penalty]
        return float(losses.mean() + strength / q * (np.linalg.norm(weights, p, axis) ** q).sum())

    def objectives(self, entries: Floats) -> Floats:
        """Entries are rows of (step, feature, column, value); feature 0 is the intercept."""
        steps, features, columns = entries[:, :3].astype(int).T
        values = []
        for step in range(steps.max() + 1):
            coefficients, own = np.zeros((self.data.x.shape[1] + 1, self.data.columns)), steps == step
            coefficients[features[own], columns[own]] = entries[own, 3]
            values.append(self.objective(coefficients, self.lambdas[step]))
        return np.array(values)
