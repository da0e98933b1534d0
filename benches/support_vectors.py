"""The hinge loss: with a ridge penalty beside liblinear at its default C of 1, and with the other penalties."""

import subprocess
import tempfile
import time
from pathlib import Path

from problems import Folder
from runs import HERE, PROXFIT, command, execute, print_header, print_row

FITS = [
    ("r52", "--lambda 1.25e-7"),
    ("r52", "--loss hinge --lambda 2.4e-6"),
    ("r52", "--loss hinge --lambda 2.4e-6 --tol 1e-6"),
    ("r52", "--loss hinge --penalty lasso --lambda 1e-4"),
    ("r52", "--loss hinge --penalty group --lambda 3e-4"),
    ("r52", "--loss hinge --penalty ridge --lambda 1e-4"),
    ("r52", "--loss hinge --penalty mixed --unpowered --lambda 5e-4"),
    ("r52", "--loss hinge"),
    ("news20", "--loss hinge --lambda 1e-6"),
    ("digits", "--loss hinge"),
]


def options_for(file: Path) -> list[object]:
    return [file, "--loss", "hinge", "--penalty", "ridge", "--lambda", 1 / len(file.read_bytes().splitlines())]


def train_liblinear(file: Path, model: str) -> float:
    """Its seconds include reading the file and writing the model."""
    start = time.perf_counter()
    subprocess.run(["liblinear-train", "-q", "-s", "3", file, model], check=True)
    return time.perf_counter() - start


def training(folder: Folder) -> None:
    print_header("Hinge with ridge", "data", "seconds", "liblinear's", "our speed-up")
    for file in folder.files("r52-train"):
        with tempfile.NamedTemporaryFile() as model:
            ours, theirs = command("fit", *options_for(file))[0]["seconds"], train_liblinear(file, model.name)
        print_row(file.stem, f"{ours:.3g}", f"{theirs:.3g}", f"{theirs / ours:.2f}")


def penalties(folder: Folder) -> None:
    print_header("Hinge fits", "data", "options", "lambdas", "weights at the last", "seconds")
    for name, options in FITS:
        for file in folder.files(name):
            report = command("fit", file, *options.split())[0]
            weights = f"{report['path'][-1]['nonzeros']:,}"
            print_row(name, f"`{options}`", len(report["path"]), weights, f"{report['seconds']:.2g}")


def one_row(folder: Folder) -> None:
    print_header("One row through a ridge model", "data", "microseconds", "liblinear's", "our speed-up")
    for file in folder.files("r52-train"):
        with tempfile.TemporaryDirectory() as scratch:
            libraries = [PROXFIT.with_name("libproxfit.a"), "-llinear", "-lpthread", "-ldl", "-lm"]
            flags = ["-O2", "-Wall", "-Wextra", "-Werror", f"-I{HERE.parent}/include", "-o", f"{scratch}/time"]
            subprocess.run(["cc", *flags, str(HERE / "one_row.c"), *map(str, libraries)], check=True)
            command("fit", file, "--penalty", "ridge", "--lambda", 1e-4, "-o", f"{scratch}/ours")
            train_liblinear(file, f"{scratch}/theirs")
            output = execute([f"{scratch}/time", file, f"{scratch}/ours", f"{scratch}/theirs"], 60)[0]
        ours, theirs = map(float, output.split())
        print_row(file.stem, f"{ours:.2g}", f"{theirs:.2g}", f"{theirs / ours:.2f}")
