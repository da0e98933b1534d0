"""proxfit against itself: its memory, two threads against one, and larger data."""

import tempfile
from typing import Any

import numpy as np
from compare import RIDGE
from problems import Folder, load
from runs import command, print_header, print_row
from scipy.sparse import hstack
from sklearn.datasets import dump_svmlight_file

LASSO_PATH = ["--penalty", "lasso", "--lambda-min-ratio", 0.01]


def memory(folder: Folder) -> None:
    print_header("Default paths", "data", "seconds", "peak MB", "cv's seconds", "its peak MB", "over one fit")
    for file in folder.files("news20", "clinc150", "news20-binary", "r52", "phoneme", "enron-far"):
        (fit, one), others = command("fit", file), ["", "", ""]
        if file.stem != "clinc150":
            cv, many = command("cv", file)
            others = [f"{cv['seconds']:.3g}", f"{many:.0f}", f"{many / one:.1f}"]
        print_row(file.stem, f"{fit['seconds']:.3g}", f"{one:.0f}", *others)


def threads(folder: Folder) -> None:
    print_header("Two threads", "data", "job", "seconds on one", "on two", "gain", "same results")
    jobs: list[tuple[str, str, list[Any]]] = [(name, "default cv", ["cv"]) for name in ("enron-far", "phoneme", "r52")]
    jobs += [(name, "one ridge fit", ["fit", "--penalty", "ridge", "--lambda", at]) for name, at in RIDGE.items()]
    jobs += [(name, "lasso path", ["fit", *LASSO_PATH]) for name in ("usps", "news20")]
    for name, job, (verb, *options) in jobs:
        for file in folder.files(name):
            one, two = (command(verb, file, *options, threads=count)[0] for count in (1, 2))
            times = f"{one['seconds']:.3g}", f"{two['seconds']:.3g}", f"{one['seconds'] / two['seconds']:.2f}"
            print_row(name, job, *times, "yes" if one["path"] == two["path"] else "NO")


def growth(folder: Folder) -> None:
    """A tenth of news20's rows against all; r52 against itself with nine shuffled copies of its features;
    and clinc150 with its classes merged ten to one, against itself."""
    print_header("Ten times the data", "data", "seconds", "peak MB", "time grew", "memory grew")
    pairs, random = {}, np.random.default_rng(0)
    for data in map(load, folder.files("news20", "r52", "clinc150")):
        x, labels = data.x.tocsr(), data.labels
        if data.path.stem == "news20":
            pairs["rows"] = (x[::10], labels[::10]), (x, labels)
        elif data.path.stem == "r52":
            noise = [x[random.permutation(x.shape[0])] for _ in range(9)]
            pairs["features"] = (x, labels), (hstack([x, *noise]), labels)
        else:
            pairs["classes"] = (x, labels // 10), (x, labels)
    with tempfile.NamedTemporaryFile() as file:
        for side, pair in pairs.items():
            figures = []
            for x, labels in pair:
                dump_svmlight_file(x, labels, file.name, zero_based=False)
                report, peak = command("fit", file.name, *LASSO_PATH)
                figures.append(np.array([report["seconds"], peak]))
                shape = f"{side}: {x.shape[0]} x {x.shape[1]}, {labels.max() + 1} classes"
                grew = [f"{ratio:.1f}" for ratio in figures[-1] / figures[0]]
                print_row(shape, f"{report['seconds']:.3g}", f"{peak:.0f}", *grew)
