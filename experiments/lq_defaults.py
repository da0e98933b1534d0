#!/usr/bin/env python3
"""Default cross-validation under the Lq penalty against the lasso's, on few examples of many features.

Prints Markdown tables. Run `cargo build --release` first.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from lq_library import Floats, Labels, Setting, cross_validate, print_table
from lq_study import TEST_EXAMPLES, Simulation, equal_weights, load
from sklearn.model_selection import train_test_split

# Training examples and their labels, then test examples and theirs.
Split = tuple[Any, Labels, Any, Labels]

METHODS: dict[str, dict[str, Setting]] = {
    "lasso": {"penalty": "lasso"},
    "lq": {"penalty": "lq"},
    "q = 0.5": {"penalty": "lq", "q": 0.5},
}
# Each interface's defaults: whether it standardises, its folds, and whether it takes the 1se lambda.
CALLS = {"The command": (0, 5, False), "R": (1, 10, True)}
MICROARRAYS = ("golub", "colon", "khan")
# Sets that are made wide by drawing so many classes, and so many training examples of each.
SAMPLED = {"news20": (2, 100), "r52": (4, 30), "phoneme": (5, 12), "usps": (3, 20)}
MOST_TESTED = 100


def split_whole(x: Any, labels: Labels, seed: int) -> Split:
    training, test = train_test_split(np.arange(labels.size), test_size=0.3, stratify=labels, random_state=seed)
    return x[training], labels[training], x[test], labels[test]


def split_sample(x: Any, labels: Labels, shape: tuple[int, int], seed: int) -> Split:
    random, (classes, each) = np.random.default_rng(seed), shape
    chosen = np.sort(random.choice(np.flatnonzero(np.bincount(labels) >= each + MOST_TESTED), classes, replace=False))
    rows = np.array([random.permutation(np.flatnonzero(labels == label))[: each + MOST_TESTED] for label in chosen])
    training, test = rows[:, :each].ravel(), rows[:, each:].ravel()
    ranks = np.searchsorted(chosen, labels).astype(np.int32)
    return x[training], ranks[training], x[test], ranks[test]


def simulate(seed: int) -> Split:
    simulation, truth = Simulation(seed, 1), equal_weights(3)
    return *simulation.draw(truth, 1000, 70), *simulation.draw(truth, 1000, TEST_EXAMPLES)


def problems(folder: Path, seeds: range) -> Iterator[tuple[str, Iterator[Split]]]:
    for name in (*MICROARRAYS, *SAMPLED):
        [(x, labels)] = load(folder, name)
        if name in SAMPLED:
            yield name, (split_sample(x, labels, SAMPLED[name], seed) for seed in seeds[::5])
        else:
            yield name, (split_whole(x, labels, seed) for seed in seeds)
    yield "3 of 1000, medians", map(simulate, seeds)


def judge(split: Split, call: str, seed: int) -> Floats:
    """For each method: its test error in percent, its weights, and its CPU seconds."""
    (x, labels, test, truth), (standardize, folds, takes_1se), rows = split, CALLS[call], []
    for settings in METHODS.values():
        best, one_se, seconds = cross_validate(x, labels, {**settings, "standardize": standardize}, folds, seed)
        model = one_se if takes_1se else best
        scores = model.scores(test)
        predicted = scores[:, 0] > 0 if scores.shape[1] == 1 else scores.argmax(axis=1)
        rows.append((100 * np.mean(predicted != truth), model.nonzeros(), seconds))
    return np.array(rows)


def summarise(name: str, results: Floats) -> list[str]:
    """`results` is splits by methods by figures."""
    average: Callable[..., Floats] = np.median if name.endswith("medians") else np.mean
    cells = [f"{error:.1f} / {weights:.1f}" for error, weights, _ in average(results, axis=0)]
    excess = results[:, 1, 0] - results[:, 0, 0]
    spread = f"{excess.mean():+.1f} ± {excess.std(ddof=1) / np.sqrt(excess.size):.1f}"
    return [name, *cells, spread, f"{results[:, 1, 2].sum() / results[:, 0, 2].sum():.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the benchmarks' data folder")
    parser.add_argument("--splits", type=int, default=100, help="the sampled sets get a fifth as many")
    parser.add_argument("--seed", type=int, default=2008)
    arguments = parser.parse_args()
    tables: dict[str, list[list[str]]] = {call: [] for call in CALLS}
    try:
        for name, splits in problems(arguments.data, range(arguments.seed, arguments.seed + arguments.splits)):
            results = np.array([[judge(split, call, at) for call in CALLS] for at, split in enumerate(splits)])
            for at, rows in enumerate(tables.values()):
                rows.append(summarise(name, results[:, at]))
    except OSError as error:
        parser.exit(1, f"{error}\n")
    for call, rows in tables.items():
        header = ["data", *METHODS, "lq's extra error", "lq's time over the lasso's"]
        print_table(f"{call}: test error in % / non-zero weights", header, rows)


if __name__ == "__main__":
    main()
