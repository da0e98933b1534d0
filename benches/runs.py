"""Runs one solver in a process of its own, for its time, peak memory and objectives."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from problems import Data, Floats, Problem
from scipy.sparse import issparse

HERE = Path(__file__).resolve().parent
PROXFIT = HERE.parent / "target/release/proxfit"
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
# A fit is repeated until it has taken this long in all, or run this often. The best time counts.
SECONDS, REPEATS = 3.0, 20


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    objectives: Floats
    """One for each lambda that the solver finished."""
    features: int
    """How many had a weight at any lambda."""


def execute(command: list[Any], patience: float) -> tuple[str, float]:
    """The output and the peak megabytes. GNU time reports them without this process's own."""
    wrapped = ["time", "--format=%M", "timeout", str(patience), *map(str, command)]
    done = subprocess.run(wrapped, capture_output=True, text=True, env=os.environ | ONE_THREAD, check=False)
    *messages, kilobytes = done.stderr.splitlines()
    if done.returncode == 124:
        raise RuntimeError(f"stopped after {patience:.0f} s")
    if done.returncode != 0:
        raise RuntimeError(f"failed: {' '.join(messages[-2:])}")
    return done.stdout, int(kilobytes) / 1000


def report_of(*arguments: Any, threads: int = 1) -> tuple[dict[str, Any], float]:
    """The report of one run of proxfit, and its megabytes."""
    output, megabytes = execute([PROXFIT, *arguments, "--threads", threads, "--json"], 3600)
    return json.loads(output), megabytes


def command(*arguments: Any, threads: int = 1) -> tuple[dict[str, Any], float]:
    """The same for the fastest of some runs, in which every lambda must converge."""
    reports: list[dict[str, Any]] = []
    while len(reports) < REPEATS and sum(report["seconds"] for report in reports) < SECONDS:
        report, megabytes = report_of(*arguments, threads=threads)
        reports.append(report)
    if statuses := {point["status"] for point in reports[0]["path"]} - {"converged"}:
        raise RuntimeError(f"proxfit did not converge: {statuses}")
    return min(reports, key=lambda report: report["seconds"]), megabytes


def write_arrays(folder: str, data: Data, **others: Any) -> None:
    """The data and any other arrays, as files of doubles for a peer."""
    x = data.x
    arrays = {"shape": x.shape, "labels": data.labels, **others}
    arrays |= {"values": x.data, "rows": x.indices, "starts": x.indptr} if issparse(x) else {"values": x.ravel("F")}
    for name, array in arrays.items():
        np.asarray(array, np.float64).tofile(f"{folder}/{name}")


def judge(problem: Problem, seconds: float, megabytes: float, entries: Floats) -> Run:
    return Run(seconds, megabytes, problem.objectives(entries), len(np.unique(entries[:, 1])) - 1)


def run_proxfit(problem: Problem) -> Run:
    data, lambdas, entries = problem.data, [repr(float(value)) for value in problem.lambdas], []
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model"
        options = ["--penalty", problem.penalty, "--lambda", ",".join(lambdas), "-o", model, "--loss", problem.loss]
        options += ["--lower", problem.lower] + ([] if problem.intercept else ["--no-intercept"])
        if problem.group_size > 1:
            np.savetxt(f"{folder}/groups", np.arange(data.x.shape[1]) // problem.group_size, "%d")
            options += ["--groups", f"{folder}/groups"]
        report, megabytes = command("fit", data.path, *options)
        for step, strength in enumerate(lambdas):
            lines = execute([PROXFIT, "coef", model, "--lambda", strength], 60)[0].replace("(Intercept)", "0")
            label, feature, weight = np.loadtxt(lines.splitlines()[1:], delimiter=",", ndmin=2).T
            column = np.searchsorted(data.classes[-data.columns :], label)
            entries.append(np.column_stack([np.full_like(weight, step), feature, column, weight]))
    return judge(problem, report["seconds"], megabytes, np.vstack(entries))


def run_peer(peer: str, problem: Problem, hint: float, patience: float) -> Run:
    """The hint is what helps a peer most: the features that the fit needs, or the objective to reach."""
    with tempfile.TemporaryDirectory() as folder:
        write_arrays(folder, problem.data, lambdas=problem.lambdas, group_size=problem.group_size, lower=problem.lower)
        program = ["Rscript", HERE / "glmnet.R"] if peer == "glmnet" else [sys.executable, HERE / "peers.py", peer]
        output, megabytes = execute([*program, folder, problem.penalty, hint, SECONDS, REPEATS], patience)
        entries = np.fromfile(f"{folder}/entries").reshape(-1, 4)
    if not len(entries):
        raise RuntimeError("no solution")
    return judge(problem, float(output.split()[-1]), megabytes, entries)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(title: str, *names: str) -> None:
    print(f"\n## {title}\n")
    print_row(*names)
    print_row(*["---"] * len(names))
