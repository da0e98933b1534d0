#!/usr/bin/env python3
"""Rerun the study of Vatashsky and Crammer: six mixed norms and two losses on text data.

For each penalty and loss, lambda is chosen by macro-F1 on a stratified 80/20 split, and that
lambda is then judged by stratified 8-fold cross-validation. The tables go to standard output.
"""

import argparse
import hashlib
import json
import random
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mixed_norms_plots as plots

ROOT = Path(__file__).resolve().parent.parent
# The length of each penalty's path. Those with dense solutions get a coarser grid.
LAMBDAS = {
    "exclusive": 25,
    "lasso": 25,
    "group": 16,
    "exclusive-feature": 9,
    "ridge": 9,
    "group-class": 9,
}
LOSSES = {"margin 1": ["--margin", "1"], "softmax": []}
TOLERANCE = "1e-2"
FOLDS = 8
FIGURES = ["macro_f1", "macro_precision", "macro_recall", "accuracy", "nonzeros", "sparsity"]
FIGURES += ["std_class", "std_feature", "features_used", "lambda"]

Figures = dict[str, float]


@dataclass(frozen=True)
class Split:
    """Training on all rows with weight 0 on the held-out ones keeps the number of features."""

    data: Path
    weights: Path
    held_out: Path


def make_splits(data: Path, count: int, seed: int, scratch: Path) -> list[Split]:
    """Shuffle each class, and deal the classes out to `count` folds."""
    lines = data.read_bytes().splitlines(keepends=True)
    order = random.Random(seed).sample(range(len(lines)), len(lines))
    order.sort(key=lambda row: lines[row].split(maxsplit=1)[0])
    splits = []
    for fold in range(count):
        held, stem = set(order[fold::count]), scratch / f"{data.stem}-{fold}-of-{count}"
        split = Split(data, stem.with_suffix(".weights"), stem.with_suffix(".svm"))
        split.weights.write_text("".join(f"{int(row not in held)}\n" for row in range(len(lines))))
        split.held_out.write_bytes(b"".join(lines[row] for row in sorted(held)))
        splits.append(split)
    return splits


@dataclass(frozen=True)
class Runner:
    command: Path
    threads: int
    cache: Path
    scratch: Path

    def run(self, *arguments: object) -> Any:
        words = [str(word) for word in (self.command, *arguments, "--json")]
        return json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)

    def judge(self, split: Split, options: list[str]) -> list[Figures]:
        """Fit the training part, and return the held-out figures at each lambda."""
        options = [*options, "--tol", TOLERANCE]
        key = hashlib.sha256(split.held_out.read_bytes() + " ".join(options).encode())
        saved = self.cache / f"{split.held_out.stem}-{key.hexdigest()[:16]}.json"
        if not saved.exists():
            print(split.held_out.stem, *options, file=sys.stderr)
            model = self.scratch / "model"
            files = [split.data, "--weights", split.weights, "-o", model]
            path = self.run("fit", *files, *options, "--threads", self.threads)["path"]
            saved.write_text(json.dumps([self.assess(model, split, entry) for entry in path]))
        figures: list[Figures] = json.loads(saved.read_text())
        return figures

    def assess(self, model: Path, split: Split, entry: dict[str, Any]) -> Figures:
        report = self.run("assess", model, split.held_out, "--lambda", entry["lambda"])
        return {
            **{name: report[name] for name in FIGURES},
            "empty_classes": sum(row["features"] == 0 for row in report["per_class"]),
            "converged": entry["status"] == "converged",
        }


def study(runner: Runner, data: Path) -> list[plots.Result]:
    choosing = make_splits(data, 5, 0, runner.scratch)[0]
    folds = make_splits(data, FOLDS, 1, runner.scratch)
    results = []
    for loss, loss_options in LOSSES.items():
        for penalty, count in LAMBDAS.items():
            options = ["--penalty", penalty, *loss_options]
            path = runner.judge(choosing, [*options, "--n-lambda", str(count)])
            best = max(path, key=lambda figures: figures["macro_f1"])
            options += ["--lambda", repr(best["lambda"])]
            judged = [runner.judge(fold, options)[0] for fold in folds]
            results.append(plots.Result(data.stem, loss, penalty, path, judged))
    return results


def standard_error(values: list[float]) -> float:
    return float(statistics.stdev(values) / len(values) ** 0.5)


def print_table(results: list[plots.Result]) -> None:
    """Print one data set's results. Differences from `exclusive` are paired by fold."""
    print(f"\n### {results[0].data}\n")
    print("| Loss | Penalty | Lambda | Macro-F1 | Against `exclusive` | Precision | Recall ", end="")
    print("| Weights | Features | Zeros |\n|---|---|" + "--:|" * 8)
    baselines = {result.loss: result for result in results if result.penalty == "exclusive"}
    for result in results:
        pairs = zip(result.folds, baselines[result.loss].folds, strict=True)
        leads = [ours["macro_f1"] - theirs["macro_f1"] for ours, theirs in pairs]
        lead = f"{statistics.mean(leads):+.3f} ± {standard_error(leads):.3f}"
        chosen = result.folds[0]["lambda"]
        cells = [result.loss, f"`{result.penalty}`"]
        cells += [f"{chosen:.1e}" + ("†" if chosen == result.path[-1]["lambda"] else "")]
        cells += [f"{result.mean('macro_f1'):.3f}", "" if result.penalty == "exclusive" else lead]
        cells += [f"{result.mean(name):.3f}" for name in ("macro_precision", "macro_recall")]
        cells += [f"{result.mean(name):,.0f}" for name in ("nonzeros", "features_used")]
        print("|", " | ".join([*cells, f"{result.mean('sparsity'):.2%}"]), "|")
    fits = [figures["converged"] for result in results for figures in result.path + result.folds]
    print(f"\n{sum(fits)} of the {len(fits)} fits converged.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds NAME.svm for each data set")
    parser.add_argument("--sets", nargs="+", default=["r52", "news20"], metavar="NAME")
    parser.add_argument("--command", type=Path, default=ROOT / "target/release/proxfit")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--images", type=Path, default=ROOT / "docs/images")
    parser.add_argument(
        "--cache",
        type=Path,
        default=ROOT / "target/mixed-norms",
        help="finished fits are kept here, so that a run can resume; empty it to start afresh",
    )
    arguments = parser.parse_args()
    sets = [arguments.folder / f"{name}.svm" for name in arguments.sets]
    for needed in [arguments.command, *sets]:
        if not needed.is_file():
            parser.error(f"{needed} does not exist")
    for folder in (arguments.cache, arguments.images):
        folder.mkdir(parents=True, exist_ok=True)
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(arguments.command.resolve(), arguments.threads, arguments.cache, Path(scratch))
        for data in sets:
            found = study(runner, data)
            print_table(found)
            results += found
    plots.draw_all(results, arguments.images)


if __name__ == "__main__":
    main()
