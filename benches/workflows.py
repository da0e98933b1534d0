"""Multi-label data, a comparison of penalties, and a refit after more rows arrive."""

import json
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from problems import Folder, load
from runs import PROXFIT, command, execute, print_header, print_row, report_of
from sklearn.datasets import load_svmlight_files
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

COST = 30
# The same objective, nearly converged; and its defaults, which penalise the intercept and stop far sooner.
LIBLINEAR_FLAGS = "-R -e 1e-4", ""
PENALTIES = "exclusive", "exclusive-feature", "ridge"
NEW_SHARE = 0.05


def liblinear_by_label(x: Any, truth: Any, flags: str) -> tuple[float, Any]:
    """The seconds of a lasso for each label, without the conversion of the data, and the coefficients."""
    from liblinear import liblinearutil

    seconds, columns = 0.0, []
    for labels in truth.T:
        examples = liblinearutil.problem(labels, x, bias=1)
        start = time.perf_counter()
        model = liblinearutil.train(examples, liblinearutil.parameter(f"-s 6 -B 1 -q -c {COST} {flags}"))
        seconds += time.perf_counter() - start
        weights, intercept = model.get_decfun(model.get_labels().index(1))
        columns.append([intercept, *weights])
    return seconds, np.array(columns).T


def multi_label(folder: Folder) -> None:
    print_header("A multi-label lasso", "data", "solver", "seconds", "weights", "micro-F1", "macro-F1", "our speed-up")
    for train in folder.files("r90-train"):
        test = train.with_stem("r90-test")
        x, labels, test_x, test_labels = load_svmlight_files([train, test], multilabel=True, zero_based=False)
        coding = MultiLabelBinarizer().fit(labels)
        with tempfile.TemporaryDirectory() as scratch:
            options = ["--multi-label", "--penalty", "lasso", "--lambda", 1 / (COST * x.shape[0])]
            ours = command("fit", train, *options, "-o", f"{scratch}/model")[0]["seconds"]
            found = json.loads(execute([PROXFIT, "assess", f"{scratch}/model", test, "--json"], 60)[0])
        figures = [f"{found[name]:.3f}" for name in ("micro_f1", "macro_f1")]
        print_row(train.stem, "proxfit", f"{ours:.3g}", found["nonzeros"], *figures, "")
        for flags in LIBLINEAR_FLAGS:
            seconds, coefficients = liblinear_by_label(x, coding.transform(labels), flags)
            predicted, truth = test_x @ coefficients[1:] + coefficients[0] > 0, coding.transform(test_labels)
            figures = [
                f"{f1_score(truth, predicted, average=kind, zero_division=0):.3f}" for kind in ("micro", "macro")
            ]
            weights = np.count_nonzero(coefficients[1:])
            print_row(
                train.stem, f"liblinear {flags}".strip(), f"{seconds:.3g}", weights, *figures, f"{seconds / ours:.1f}"
            )


def timed_cv(file: Path, penalties: str) -> tuple[dict[str, Any], float]:
    """The report, and the seconds of the whole command."""
    start = time.perf_counter()
    return report_of("cv", file, "--penalty", penalties)[0], time.perf_counter() - start


def comparison(folder: Folder) -> None:
    print_header("Comparing penalties", "data", "penalty", "seconds", "held-out log loss", "kept")
    for file in folder.files("r52", "news20"):
        for penalties in *PENALTIES, ",".join(PENALTIES):
            report, seconds = timed_cv(file, penalties)
            kept = "".join(setting["penalty"] for setting in report.get("settings", []) if setting["chosen"])
            best = min(point["mean"] for point in report["path"])
            print_row(file.stem, penalties, f"{seconds:.1f}", f"{best:.6f}", kept)


def warm_start(folder: Folder) -> None:
    print_header("One lambda after 5% more rows", "data", "penalty", "lambda", "cold seconds", "warm", "warm / cold")
    for file in folder.files("news20"):
        lines, first = file.read_bytes().splitlines(keepends=True), load(file).lambda_max("lasso")
        earlier = np.random.default_rng(0).permutation(len(lines))[: round(len(lines) / (1 + NEW_SHARE))]
        for penalty, strength in ("lasso", first / 100), ("lasso", first / 1000), ("exclusive", 1e-6):
            with tempfile.TemporaryDirectory() as scratch:
                options = ["--penalty", penalty, "--lambda", strength]
                Path(scratch, "earlier").write_bytes(b"".join(lines[row] for row in sorted(earlier)))
                report_of("fit", f"{scratch}/earlier", *options, "-o", f"{scratch}/model")
                cold = command("fit", file, *options)[0]["seconds"]
                warm = command("fit", file, *options, "--warm-start", f"{scratch}/model")[0]["seconds"]
            print_row(file.stem, penalty, f"{strength:.1e}", f"{cold:.3g}", f"{warm:.3g}", f"{warm / cold:.2f}")
