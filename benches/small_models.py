"""How well a model of a few weights for each class predicts, beside relaxed glmnet and liblinear."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from problems import Data, Floats, Folder, load
from runs import HERE, PROXFIT, execute, print_header, print_row, report_of, write_arrays
from scipy.sparse import csc_matrix, csr_matrix
from scipy.special import expit, softmax
from sklearn.datasets import dump_svmlight_file
from sklearn.metrics import f1_score, log_loss

SETS = "r52", "news20", "enron-far", "enron-lok", "digits", "usps", "phoneme", "khan"
PENALTIES = "exclusive", "exclusive-lq", "lasso"
PER_CLASS, SPLITS = (2, 5, 10), 3
# Each class's examples are dealt in this order to training (0), validation (1) and testing (2).
DEAL = 0, 0, 2, 1, 0
BISECTIONS, MOST_COST = 6, 1e6


@dataclass(frozen=True)
class Classifier:
    coefficients: Any
    """Sparse, with a column for each class. The first row holds the intercepts."""
    is_softmax: bool = True

    @property
    def size(self) -> int:
        return int(self.coefficients[1:].count_nonzero())

    def judge(self, data: Data) -> tuple[float, float]:
        """The macro-F1 and the log loss."""
        scores = csr_matrix(data.x @ self.coefficients[1:]).toarray() + self.coefficients[:1].toarray()
        odds = softmax(scores, axis=1) if self.is_softmax else expit(scores)
        loss = log_loss(data.labels, odds / odds.sum(axis=1, keepdims=True), labels=range(len(data.classes)))
        return float(f1_score(data.labels, scores.argmax(axis=1), average="macro")), float(loss)


def split(data: Data, seed: int, scratch: str) -> list[Data]:
    """The three parts, which are also written as files."""
    random, roles, parts = np.random.default_rng(seed), np.zeros_like(data.labels), []
    for label in range(len(data.classes)):
        members = random.permutation(np.flatnonzero(data.labels == label))
        roles[members] = np.resize(DEAL, len(members))
    for role in range(3):
        rows = np.flatnonzero(roles == role)
        parts.append(Data(Path(scratch) / f"{role}.svm", data.x[rows], data.classes, data.labels[rows]))
        dump_svmlight_file(csr_matrix(parts[-1].x), parts[-1].labels, str(parts[-1].path), zero_based=False)
    return parts


def by_proxfit(training: Data, validation: Data, penalty: str, budget: int) -> Classifier:
    model = training.path.with_name("model")
    options = ["--penalty", penalty, "--max-nonzeros", budget, "--relax", "--measure", "macro-f1"]
    report_of("cv", training.path, "--validation", validation.path, *options, "-o", model)
    fit = json.loads(execute([PROXFIT, "export", model, "--format", "json"], 60)[0])
    entries = [(0, column, value) for column, value in enumerate(fit["intercepts"])]
    entries += [(1 + each["feature"], each["class"], each["weight"]) for each in fit["weights"]]
    return from_entries(np.array(entries), training)


def from_entries(entries: Floats, data: Data) -> Classifier:
    rows, columns = entries[:, :2].astype(int).T
    return Classifier(csc_matrix((entries[:, 2], (rows, columns)), (1 + data.x.shape[1], len(data.classes))))


def by_glmnet(training: Data, budgets: list[int]) -> Iterator[Classifier]:
    with tempfile.TemporaryDirectory() as folder:
        write_arrays(folder, training)
        execute(["Rscript", HERE / "glmnet_relaxed.R", folder, max(budgets)], 3600)
        entries = np.fromfile(f"{folder}/entries").reshape(-1, 4)
    for number in np.unique(entries[:, 0]):
        yield from_entries(entries[entries[:, 0] == number, 1:], training)


def by_liblinear(training: Data, budgets: list[int]) -> list[Classifier]:
    """Every model that is met while C doubles past each budget, and is then bisected."""
    from liblinear import liblinearutil

    examples = liblinearutil.problem(training.labels, csr_matrix(training.x), bias=1)
    found: dict[float, Classifier] = {}

    def size_at(cost: float) -> int:
        if cost not in found:
            model = liblinearutil.train(examples, liblinearutil.parameter(f"-s 6 -B 1 -R -q -c {cost}"))
            weights = np.ctypeslib.as_array(model.w, (model.nr_feature + 1, model.nr_class))
            coefficients = np.zeros((1 + training.x.shape[1], model.nr_class))
            coefficients[: len(weights), model.get_labels()] = np.roll(weights, 1, axis=0)
            found[cost] = Classifier(csc_matrix(coefficients), is_softmax=False)
        return found[cost].size

    for budget in budgets:
        high = 1 / len(training.labels)
        while size_at(high) <= budget and high < MOST_COST:
            high *= 2
        low = high / 2
        for _ in range(BISECTIONS):
            middle = (low * high) ** 0.5
            low, high = (middle, high) if size_at(middle) <= budget else (low, middle)
    return list(found.values())


def one_split(data: Data, seed: int) -> Floats:
    """For each budget and each method, the test scores of the model that validation chose."""
    budgets = [count * len(data.classes) for count in PER_CLASS]
    with tempfile.TemporaryDirectory() as scratch:
        training, validation, test = split(data, seed, scratch)
        rows = [[by_proxfit(training, validation, penalty, budget) for penalty in PENALTIES] for budget in budgets]
    for peer in by_glmnet, by_liblinear:
        scored = [(each.judge(validation)[0], each) for each in peer(training, budgets) if each.size <= budgets[-1]]
        for row, budget in zip(rows, budgets, strict=True):
            row.append(max((each for each in scored if each[1].size <= budget), key=lambda each: each[0])[1])
    return np.array([[classifier.judge(test) for classifier in row] for row in rows])


def against_peers(folder: Folder) -> None:
    names = [*PENALTIES, "glmnet", "liblinear"]
    print_header("Small models: test macro-F1 (log loss)", "data", "weights a class", *names, "largest standard error")
    for file in folder.files(*SETS):
        data = load(file)
        scores = np.array([one_split(data, seed) for seed in range(SPLITS)])
        errors = scores.std(axis=0, ddof=1) / SPLITS**0.5
        for count, means, error in zip(PER_CLASS, scores.mean(axis=0), errors, strict=True):
            print_row(file.stem, count, *(f"{f1:.3f} ({loss:.2f})" for f1, loss in means), f"{error[:, 0].max():.3f}")


def cross_validated(folder: Folder) -> None:
    print_header("Small models by cv", "data", "penalty", "budget", "refit", "weights", "test macro-F1", "seconds")
    cases = [("exclusive", 100), ("exclusive", 200), ("exclusive-lq", 200), ("lasso", 200)]
    for file in folder.files("r52-train"):
        for (penalty, budget), refit in ((case, refit) for case in cases for refit in ([], ["--relax"])):
            with tempfile.NamedTemporaryFile() as model:
                options = ["--penalty", penalty, "--max-nonzeros", budget, *refit, "--measure", "macro-f1"]
                seconds = report_of("cv", file, *options, "-o", model.name)[0]["seconds"]
                test = json.loads(execute([PROXFIT, "assess", model.name, file.with_stem("r52-test"), "--json"], 60)[0])
            figures = test["nonzeros"], f"{test['macro_f1']:.3f}", f"{seconds:.1f}"
            print_row(file.stem, penalty, budget, bool(refit), *figures)
