#!/usr/bin/env python3
"""Kabán and Durrant's experiments, and the Lq penalties against the convex ones on real data.

Prints Markdown tables and draws plots. Run `cargo build --release` first.
"""

import argparse
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from lq_library import Fit, Floats, Labels, Setting, fit, print_table
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.datasets import load_svmlight_files
from sklearn.metrics import f1_score

Settings = dict[str, Setting]
# For each method, one row for each trial: the test errors, and the features kept.
Results = dict[str, Floats]

METHODS: dict[str, Settings] = {
    "ridge": {"penalty": "ridge"},
    "lasso": {"penalty": "lasso"},
    **{f"q = {q}": {"penalty": "lq", "q": q} for q in (0.9, 0.7, 0.5, 0.3, 0.1)},
    "q = 0.5, Method 2": {"penalty": "lq", "solver": "quadratic-bound"},
    "q = 0.5, Method 3": {"penalty": "lq", "solver": "linear-bound"},
}
PLOTTED = {"ridge": "#999999", "lasso": "#d55e00", "q = 0.5": "#0072b2", "q = 0.1": "#009e73"}
# The paper's alpha, which multiplies a summed loss.
ALPHAS = 32 * 2 ** (-0.75 * np.arange(13))
TEST_EXAMPLES = 100


def equal_weights(relevant: int) -> Floats:
    return np.full(relevant, 10 / np.sqrt(relevant))


DESIGNS = {
    "1 relevant": equal_weights(1),
    "3 relevant": equal_weights(3),
    "decaying": np.sqrt(75) * 0.5 ** np.arange(60.0),
}
FEATURES = (100, 200, 400, 600, 800, 1000)
RELEVANT = (5, 10, 30, 50, 100)


def log_loss(model: Fit, x: Floats, labels: Labels) -> float:
    """Summed over the examples, for two classes."""
    return float(np.logaddexp(0, (1 - 2 * labels) * model.scores(x)[:, 0]).sum())


def errors(model: Fit, x: Floats, labels: Labels) -> int:
    return int(((model.scores(x)[:, 0] > 0) != labels).sum())


def save(figure: Figure, path: Path) -> None:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.3)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=90, metadata={"Software": None})


class Simulation:
    """Standard normal features and logistic labels. Lambda is chosen by validation log loss."""

    def __init__(self, seed: int, trials: int) -> None:
        self.random, self.trials = np.random.default_rng(seed), trials
        self.fits = self.unconverged = 0

    def draw(self, truth: Floats, features: int, rows: int) -> tuple[Floats, Labels]:
        x = self.random.standard_normal((rows, features))
        labels = x[:, : truth.size] @ truth > self.random.logistic(size=rows)
        return x, labels.astype(np.int32)

    def run(self, truth: Floats, features: int, methods: Iterable[str], rows: int = 70) -> Results:
        results = {method: np.empty((self.trials, 2)) for method in methods}
        for trial in range(self.trials):
            sizes = rows, rows * 3 // 7, TEST_EXAMPLES
            training, validation, test = (self.draw(truth, features, size) for size in sizes)
            for method, table in results.items():
                alphas = 10 * ALPHAS**1.5 if method == "ridge" else ALPHAS
                path = fit(*training, {**METHODS[method], "intercept": 0, "lambda": alphas / rows})
                best = path[np.argmin([log_loss(model, *validation) for model in path])]
                table[trial] = errors(best, *test), best.nonzeros()
                self.fits += len(path)
                self.unconverged += sum(not model.converged for model in path)
        return results


def print_medians(title: str, columns: dict[str, Results]) -> None:
    def row(method: str) -> list[str]:
        medians = [np.median(results[method], axis=0) for results in columns.values()]
        return [method, *(f"{wrong:g} / {kept:g}" for wrong, kept in medians)]

    print_table(title, ["method", *columns], map(row, next(iter(columns.values()))))


def plot_errors(axes: Axes, places: Sequence[int], series: Sequence[Results]) -> None:
    for method, colour in PLOTTED.items():
        counts = [results[method][:, 0] for results in series]
        low, median, high = np.percentile(counts, [25, 50, 75], axis=1)
        axes.plot(places, median, "o-", color=colour, label=method, markersize=4)
        axes.fill_between(places, low, high, color=colour, alpha=0.12, linewidth=0)


def synthetic(arguments: argparse.Namespace) -> None:
    simulation = Simulation(arguments.seed, arguments.trials)
    figure = Figure(figsize=(12, 3.6), layout="constrained")
    panels = figure.subplots(1, 4, sharey=True)
    widest = {}
    for axes, (name, truth) in zip(panels, DESIGNS.items(), strict=False):
        series = [simulation.run(truth, n, METHODS if n == 1000 else PLOTTED) for n in FEATURES]
        plot_errors(axes, FEATURES, series)
        axes.set(title=name, xlabel="features")
        widest[name] = series[-1]
    widest["1 of 5000"] = simulation.run(equal_weights(1), 5000, METHODS, rows=35)
    print_medians("1000 and 5000 features: median test errors / features kept", widest)

    methods = [method for method, settings in METHODS.items() if "solver" not in settings]
    crowded = {f"{r} relevant": simulation.run(equal_weights(r), 200, methods) for r in RELEVANT}
    print_medians("200 features: median test errors / features kept", crowded)
    print(f"{simulation.unconverged} of {simulation.fits} fits did not converge.")
    plot_errors(panels[3], RELEVANT, list(crowded.values()))
    panels[3].set(title="200 features", xlabel="relevant features", xscale="log")
    panels[3].set_xticks(RELEVANT, map(str, RELEVANT))
    panels[3].minorticks_off()
    panels[3].legend(frameon=False, loc="lower right")
    panels[0].set(ylabel="test errors in 100 (median, quartiles)", ylim=(0, 55))
    save(figure, arguments.images / "lq-synthetic.png")


def load(folder: Path, *names: str) -> list[tuple[Any, Labels]]:
    """Files that share their features and classes."""
    loaded = load_svmlight_files([str(folder / f"{name}.svm") for name in names], zero_based=False)
    classes = np.unique(np.concatenate(loaded[1::2]))
    pairs = zip(loaded[::2], loaded[1::2], strict=True)
    return [(x, np.searchsorted(classes, labels).astype(np.int32)) for x, labels in pairs]


def text(arguments: argparse.Namespace) -> None:
    training, (x, labels) = load(arguments.data, "r52-train", "r52-test")
    sizes, rows = [60, 100, 200, 300, 400], []
    figure = Figure(figsize=(8, 3.4), layout="constrained")
    panels = figure.subplots(1, 2)
    measures: dict[str, Callable[[Any], float]] = {
        "macro-F1": lambda predicted: float(f1_score(labels, predicted, average="macro")),
        "accuracy": lambda predicted: float(np.mean(predicted == labels)),
    }
    penalties: dict[str, tuple[Settings, str]] = {
        "exclusive": ({"penalty": "exclusive"}, "#d55e00"),
        "exclusive-lq, q = 0.75": ({"penalty": "exclusive-lq", "q": 0.75}, "#009e73"),
        "exclusive-lq, q = 0.5": ({"penalty": "exclusive-lq", "q": 0.5}, "#0072b2"),
    }
    for name, (settings, colour) in penalties.items():
        path = fit(*training, {**settings, "n-lambda": 37, "lambda-min-ratio": 1e-6})
        counts = np.array([model.nonzeros() for model in path])
        predictions = [model.scores(x).argmax(axis=1) for model in path]
        curves = np.array([[measure(p) for p in predictions] for measure in measures.values()])
        for axes, curve in zip(panels, curves, strict=True):
            axes.plot(counts[counts >= 45], curve[counts >= 45], ".-", color=colour, label=name)

        # Each size is read off between the two fits at which the path first passes it.
        row = [name]
        for size in sizes:
            after = int(np.argmax(counts >= size))
            span = slice(after - 1, after + 1)
            values = (np.interp(size, counts[span], curve[span]) for curve in curves)
            row.append(" / ".join(f"{value:.3f}" for value in values) if after else "-")
        rows.append([*row, f"{curves[0, -1]:.3f} / {curves[1, -1]:.3f} at {counts[-1]}"])
        print(f"{name}: {sum(not model.converged for model in path)} of {len(path)} fits did not converge.")
    print_table("r52: test macro-F1 / accuracy", ["non-zero weights", *map(str, sizes), "last fit"], rows)
    for axes, name in zip(panels, measures, strict=True):
        axes.set(xlabel="non-zero weights", ylabel=f"test {name}", xscale="log", xlim=(45, 1300))
        axes.set_xticks([50, 100, 200, 400, 800], map(str, [50, 100, 200, 400, 800]))
        axes.minorticks_off()
    panels[0].legend(frameon=False, loc="lower right")
    save(figure, arguments.images / "lq-r52.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2008)
    parser.add_argument("--images", type=Path, default=Path("."), help="the folder for the plots")
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("synthetic", help="the paper's simulations")
    command.add_argument("--trials", type=int, default=100)
    command.set_defaults(run=synthetic)
    command = commands.add_parser("text", help="the comparison on r52")
    command.add_argument("data", type=Path, help="the folder that holds r52-train.svm and r52-test.svm")
    command.set_defaults(run=text)
    arguments = parser.parse_args()
    try:
        arguments.run(arguments)
    except OSError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
