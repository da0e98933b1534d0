#!/usr/bin/env python3
"""Time proxfit against itself: exclusive against lasso, two threads against one, and larger data.

The folder must hold news20.svm and r52.svm. Run `cargo build --release` first.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from compare import DEEPER, PREDICTIVE
from problems import load
from runs import command, print_header, print_row
from scipy.sparse import hstack
from sklearn.datasets import dump_svmlight_file


def exclusive(folder: Path) -> None:
    """Both paths have 100 lambdas. A coarse path finds where the exclusive one should end."""
    print_header("Exclusive against lasso", "data", "path", "last non-zeros", "seconds", "peak MB", "over the lasso")
    for name in ("news20", "r52"):
        data = folder / f"{name}.svm"
        lasso, megabytes = command("fit", data, "--penalty", "lasso", "--lambda-min-ratio", DEEPER.get(name, 0.01))
        size = lasso["path"][-1]["nonzeros"]
        print_row(name, "lasso", size, f"{lasso['seconds']:.3g}", f"{megabytes:.0f}", "")
        default, most = command("fit", data)
        lambdas, sizes = np.log([[point["lambda"], point["nonzeros"]] for point in default["path"]]).T
        ratio = np.exp(np.interp(np.log(size), np.maximum.accumulate(sizes), lambdas) - lambdas[0])
        for title, (report, peak) in {
            "exclusive, as large": command("fit", data, "--lambda-min-ratio", ratio),
            "exclusive, default": (default, most),
        }.items():
            seconds, last = report["seconds"], report["path"][-1]["nonzeros"]
            print_row(name, title, last, f"{seconds:.3g}", f"{peak:.0f}", f"{seconds / lasso['seconds']:.2f}")


def threads(folder: Path) -> None:
    print_header("Two threads", "data", "job", "seconds on one", "on two", "gain", "same results")
    path = ["--penalty", "lasso", "--lambda-min-ratio", 0.01]
    for name, job, arguments in [
        ("news20", "lasso path", ["fit", *path]),
        ("news20", "5-fold cross-validation of it", ["cv", *path, "--folds", 5]),
        ("news20", "one ridge fit", ["fit", "--penalty", "ridge", "--lambda", PREDICTIVE["news20"]["ridge"]]),
        ("khan", "lasso path", ["fit", *path]),
        ("digits", "lasso path", ["fit", *path]),
    ]:
        one, two = (command(arguments[0], folder / f"{name}.svm", *arguments[1:], threads=n)[0] for n in (1, 2))
        times = f"{one['seconds']:.3g}", f"{two['seconds']:.3g}", f"{one['seconds'] / two['seconds']:.2f}"
        print_row(name, job, *times, "yes" if one["path"] == two["path"] else "NO")


def growth(folder: Path) -> None:
    """A tenth of news20's rows against all; and r52 against itself with nine shuffled copies of its features."""
    print_header("Ten times the data", "data", "seconds", "peak MB", "time grew", "memory grew")
    tall, wide, random = load(folder / "news20.svm"), load(folder / "r52.svm"), np.random.default_rng(0)
    rows = wide.x.tocsr()
    noise = [rows[random.permutation(rows.shape[0])] for _ in range(9)]
    pairs = {
        "rows": [(tall.x.tocsr()[::10], tall.labels[::10]), (tall.x.tocsr(), tall.labels)],
        "features": [(rows, wide.labels), (hstack([rows, *noise]), wide.labels)],
    }
    with tempfile.TemporaryDirectory() as scratch:
        for side, pair in pairs.items():
            figures = []
            for x, labels in pair:
                dump_svmlight_file(x, labels, f"{scratch}/data", zero_based=False)
                report, peak = command("fit", f"{scratch}/data", "--penalty", "lasso", "--lambda-min-ratio", 0.01)
                figures.append(np.array([report["seconds"], peak]))
                grew = [f"{ratio:.1f}" for ratio in figures[-1] / figures[0]]
                print_row(f"{side}: {x.shape[0]} x {x.shape[1]}", f"{report['seconds']:.3g}", f"{peak:.0f}", *grew)


SUITES = {"exclusive": exclusive, "threads": threads, "growth": growth}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    arguments = parser.parse_args()
    for suite in arguments.suites:
        SUITES[suite](arguments.folder)


if __name__ == "__main__":
    main()
