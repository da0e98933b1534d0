#!/usr/bin/env python3
"""Run the benchmarks, and print their tables. docs/benchmarks.md lists what they need.

Run `cargo build --release` first.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import cliffs
import compare
import nonconvex
import ranks
import reading
import scaling
import small_models
import support_vectors
import validation
import workflows
from problems import Folder

SUITES: dict[str, Callable[[Folder], None]] = {
    "cv": validation.against_glmnet,
    "paths": compare.paths,
    "single": compare.single_lambdas,
    "ridge": compare.ridge,
    "bounds": compare.bounds,
    "groups": compare.groups,
    "squared-hinge": compare.squared_hinge,
    "multi-label": workflows.multi_label,
    "comparison": workflows.comparison,
    "warm-start": workflows.warm_start,
    "small-models": small_models.against_peers,
    "small-cv": small_models.cross_validated,
    "hinge": support_vectors.training,
    "hinge-penalties": support_vectors.penalties,
    "predict": support_vectors.one_row,
    "lq": nonconvex.against_skglm,
    "lq-cv": validation.lq_on_text,
    "cliffs": cliffs.small_tables,
    "memory": scaling.memory,
    "threads": scaling.threads,
    "growth": scaling.growth,
    "ranks": ranks.against_the_command,
    "reading": reading.tables,
    "early-end": validation.early_end,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds NAME.svm")
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--sets", nargs="+", metavar="NAME", help="by default, all that are in the folder")
    arguments = parser.parse_args()
    for suite in arguments.suites:
        SUITES[suite](Folder(arguments.folder, arguments.sets))


if __name__ == "__main__":
    main()
