"""Default paths on small, badly conditioned tables, which should all take a moment."""

import subprocess
import tempfile

import numpy as np
from problems import Folder
from runs import print_header, print_row, report_of
from sklearn import datasets

CASES = [
    ("Glass", "fit --penalty mixed --unpowered --standardize"),
    ("digits", "fit --penalty mixed --p inf --q 1 --by feature --standardize"),
    ("wine", "fit --penalty mixed --unpowered"),
    ("breast_cancer", "fit --penalty mixed --p 1.5"),
    ("breast_cancer", "fit --loss hinge --penalty group-class"),
    ("iris", "fit --penalty group-class"),
    ("Vehicle", "cv --penalty lq --q 0.5 --standardize"),
]


def write_table(name: str, file: str) -> None:
    """A name with a capital is from R's mlbench, and any other from scikit-learn. Iris gets timestamps."""
    if name[0].isupper():
        script = f'data({name}, package = "mlbench"); write.table(data.matrix({name}), row.names = FALSE)'
        output = subprocess.run(["Rscript", "-e", script], capture_output=True, text=True, check=True).stdout
        table = np.loadtxt(output.splitlines()[1:])
        x, labels = table[:, :-1], table[:, -1]
    else:
        x, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
    if name == "iris":
        x = np.column_stack([x, 1.7e12 + np.random.default_rng(0).integers(0, 3 * 10**10, len(x))])
    datasets.dump_svmlight_file(x, labels, file, zero_based=False)


def small_tables(_: Folder) -> None:
    print_header("Small tables", "data", "command", "lambdas", "not converged", "seconds")
    with tempfile.NamedTemporaryFile() as file:
        for name, case in CASES:
            write_table(name, file.name)
            verb, *options = case.split()
            report = report_of(verb, file.name, *options)[0]
            failed = sum(not point["converged"] for point in report["path"])
            print_row(name, case, len(report["path"]), failed, f"{report['seconds']:.2g}")
