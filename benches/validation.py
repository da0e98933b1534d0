"""Cross-validation: its time beside cv.glmnet's, and what ending early costs in score."""

import tempfile
from collections import defaultdict
from typing import Any

import numpy as np
from problems import Folder, load
from runs import HERE, command, execute, print_header, print_row, report_of, write_arrays

FOLDS = 5
PATIENCE = 900
EARLY_END_SETS = [
    "golub",
    "colon",
    "khan",
    "corr-wide",
    "digits",
    "phoneme",
    "enron-bec",
    "enron-wil",
    "enron-far",
    "enron-lok",
]
# The hinge and Lq take far longer, and are tried on these.
SMALL_SETS = "golub", "colon", "khan", "digits"
SLOW_MODELS = [
    ("hinge", "--loss hinge"),
    ("Lq, q = 0.5", "--penalty lq --q 0.5"),
    ("Lq, lasso-start", "--penalty lq --q 0.9 --solver lasso-start"),
]


def listed(lambdas: Any) -> list[str]:
    return ["--lambda", ",".join(repr(float(value)) for value in lambdas)]


def lambdas_of(report: dict[str, Any]) -> list[str]:
    return listed(point["lambda"] for point in report["path"])


def best_point(report: dict[str, Any]) -> dict[str, Any]:
    points: list[dict[str, Any]] = report["path"]
    return next(point for point in points if point["lambda"] == report["lambda_best"])


def against_glmnet(folder: Folder) -> None:
    """Both standardise, on the same stratified folds."""
    columns = "data", "solver", "lambdas", "how many", "seconds", "peak MB", "best log loss", "our speed-up"
    print_header("Cross-validation", *columns)
    for data in map(load, folder.files("enron-far", "phoneme", "corr-wide", "news20-binary")):
        shuffled = np.random.default_rng(0).permutation(len(data.labels))
        folds = np.empty_like(shuffled)
        folds[shuffled[np.argsort(data.labels[shuffled], kind="stable")]] = 1 + np.arange(len(folds)) % FOLDS
        with tempfile.TemporaryDirectory() as scratch:
            write_arrays(scratch, data, folds=folds)
            output, megabytes = execute(["Rscript", HERE / "glmnet.R", scratch], PATIENCE)
            (loss, theirs), their_lambdas = map(float, output.split()), np.fromfile(f"{scratch}/lambdas")
            figures = len(their_lambdas), f"{theirs:.3g}", f"{megabytes:.0f}", f"{loss:.4f}", ""
            print_row(data.path.stem, "cv.glmnet", "default", *figures)
            np.savetxt(f"{scratch}/ids", folds, "%d")
            for penalty in "lasso", "exclusive":
                options = [data.path, "--penalty", penalty, "--standardize"]
                choices = {"default": [], "whole path": lambdas_of(report_of("fit", *options)[0])}
                choices |= {"glmnet's": listed(their_lambdas)} if penalty == "lasso" else {}
                for title, lambdas in choices.items():
                    report, megabytes = command("cv", *options, "--fold-ids", f"{scratch}/ids", *lambdas)
                    seconds, loss = report["seconds"], best_point(report)["mean"]
                    ours = f"{seconds:.3g}", f"{megabytes:.0f}", f"{loss:.4f}", f"{theirs / seconds:.1f}"
                    print_row(data.path.stem, penalty, title, len(report["path"]), *ours)


def lq_on_text(folder: Folder) -> None:
    penalties = "lasso", "lq", "lq --q 0.5"
    print_header("Lq on large sparse data: held-out log loss / weights (seconds)", "data", *penalties)
    for file in folder.files("news20-binary", "r52-train"):
        cells = []
        for penalty in penalties:
            report = command("cv", file, "--penalty", *penalty.split())[0]
            best = best_point(report)
            cells.append(f"{best['mean']:.3f} / {best['nonzeros']:,} ({report['seconds']:.0f})")
        print_row(file.stem, *cells)


def shortfall(options: list[Any], lambdas: list[str]) -> float:
    """How far the default's best score is behind the whole path's, in standard errors of that."""
    early = report_of("cv", *options, threads=2)[0]
    if len(early["path"]) == len(lambdas[1].split(",")):
        return 0.0
    ours, whole = best_point(early), best_point(report_of("cv", *options, *lambdas, threads=2)[0])
    distance = abs(ours["mean"] - whole["mean"])
    return 0.0 if distance == 0 else float(np.divide(distance, whole["se"]))


def early_end(folder: Folder) -> None:
    print_header("Ending early", "data", "model", "standard errors behind, by measure")
    found: dict[tuple[str, str], list[float]] = defaultdict(list)
    for file in folder.files(*EARLY_END_SETS):
        measures = ["log-loss", "error", "macro-f1"] + ["auc"] * (load(file).columns == 1)
        models = [("convex", f"--penalty {penalty}") for penalty in ("lasso", "exclusive", "group")]
        models += SLOW_MODELS if file.stem in SMALL_SETS else []
        for kind, model in models:
            options = [file, *model.split()]
            lambdas, cells = lambdas_of(report_of("fit", *options, threads=2)[0]), []
            for measure in measures[kind == "hinge" :]:
                found[kind, measure].append(shortfall([*options, "--measure", measure], lambdas))
                cells.append(f"{measure} {found[kind, measure][-1]:.2f}")
            print_row(file.stem, model, ", ".join(cells))
    print_header("Ending early, in all", "models", "measure", "cases", "more than 0.2 behind", "worst")
    for key, values in sorted(found.items()):
        print_row(*key, len(values), sum(value > 0.2 for value in values), f"{max(values):.2f}")
