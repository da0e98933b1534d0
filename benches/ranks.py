"""proxfit-mpi on one rank and on two, beside the command."""

import json
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from problems import Folder
from runs import PROXFIT, print_header, print_row

PROXFIT_MPI = PROXFIT.parent.parent / "mpi/proxfit-mpi"
JOBS: list[tuple[str, str, list[str]]] = [
    ("covtype-raw", "default path", []),
    ("covtype-raw", "standardised", ["--standardize"]),
    ("usps", "default path", []),
    ("usps", "`group`", ["--penalty", "group"]),
    ("r52", "default path", []),
]


@dataclass(frozen=True)
class Job:
    seconds: float
    """From launch to exit."""
    megabytes: float
    """The largest peak of any rank."""
    report: dict[str, Any]


def run_job(launcher: list[Any], command: list[Any]) -> Job:
    with tempfile.NamedTemporaryFile("r") as peaks:
        words = [*launcher, "time", "--format=%M", "--append", "--output", peaks.name, *command, "--json"]
        start = time.perf_counter()
        report = json.loads(subprocess.run(list(map(str, words)), stdout=subprocess.PIPE, check=True).stdout)
        return Job(time.perf_counter() - start, max(map(int, peaks)) / 1000, report)


def check_agreement(shared: Job, alone: Job) -> None:
    for own, other in zip(shared.report["path"], alone.report["path"], strict=True):
        if not own["converged"] or not -other["gap"] <= own["objective"] - other["objective"] <= own["gap"]:
            raise RuntimeError(f"the ranks gave {own}, and the command {other}")


def against_the_command(folder: Folder) -> None:
    """Each process has one thread. The two shards are the file's halves."""
    names = ["seconds of the command", "of one rank", "of two", "gain", "MB of one rank", "of each of two", "rounds"]
    print_header("Ranks", "data", "job", *names, "MB sent")
    for name, job, options in JOBS:
        for file in folder.files(name):
            with tempfile.TemporaryDirectory() as scratch:
                lines, shards = file.read_bytes().splitlines(keepends=True), [Path(scratch, half) for half in "ab"]
                shards[0].write_bytes(b"".join(lines[: len(lines) // 2]))
                shards[1].write_bytes(b"".join(lines[len(lines) // 2 :]))
                commands: list[tuple[list[Any], list[Any]]] = [([], [PROXFIT, "fit", file, "--threads", 1, *options])]
                commands += [(["mpiexec", "-n", ranks], [PROXFIT_MPI, "fit", *shards, *options]) for ranks in (1, 2)]
                alone, one, two = (run_job(*command) for command in commands)
            check_agreement(two, alone)
            times = [f"{run.seconds:.3g}" for run in (alone, one, two)] + [f"{one.seconds / two.seconds:.2f}"]
            traffic = f"{two.report['rounds']:,}", f"{two.report['bytes'] / 1e6:.0f}"
            print_row(name, job, *times, f"{one.megabytes:.0f}", f"{two.megabytes:.0f}", *traffic)
