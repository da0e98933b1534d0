"""The speed and the memory with which the command reads a table."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from problems import Folder
from runs import PROXFIT, execute, print_header, print_row

COLUMNS = 50
BLOCK_ROWS = 10_000
REPEATS = 3
# The format of a value, the separator and the decimal mark.
STYLES = {
    "4 decimals": ("%.4f", ",", "."),
    "17 digits": ("%.17g", ",", "."),
    "decimal commas": ("%.4f", ";", ","),
    "single digits": ("%.0f", ",", "."),
}


def write_table(file: Path, rows: int, style: str) -> None:
    """Copies of one block of random rows."""
    form, separator, mark = STYLES[style]
    values = np.random.default_rng(0).uniform(0, 9, (BLOCK_ROWS, COLUMNS))
    lines = (separator.join([*(form % x for x in row), "ab"[at % 2]]) + "\n" for at, row in enumerate(values))
    block = "".join(lines).replace(".", mark)
    with file.open("w") as text:
        text.write(separator.join([*(f"x{column}" for column in range(COLUMNS)), "y"]) + "\n")
        text.writelines([block] * (rows // BLOCK_ROWS))


def tables(_: Folder) -> None:
    """`predict` with a ridge model, which needs every column. Its time includes predicting."""
    print_header("Reading tables", "values", "rows", "file's MB", "MB a second", "peak over its doubles")
    with tempfile.TemporaryDirectory() as scratch:
        file, model = Path(scratch, "table.csv"), Path(scratch, "model")
        write_table(file, BLOCK_ROWS, "4 decimals")
        options = ["--label", "y", "--penalty", "ridge", "--lambda", "1", "-o", str(model)]
        subprocess.run([str(PROXFIT), "fit", str(file), *options], capture_output=True, check=True)
        for style, rows in [("4 decimals", 100_000), *((style, 1_000_000) for style in STYLES)]:
            write_table(file, rows, style)
            times = []
            for _repeat in range(REPEATS):
                start, peak = time.perf_counter(), execute([PROXFIT, "predict", model, file], 600)[1]
                times.append(time.perf_counter() - start)
            size, doubles = file.stat().st_size / 1e6, 8 * rows * COLUMNS / 1024e3
            print_row(style, rows, f"{size:.0f}", f"{size / min(times):.0f}", f"{peak / doubles:.2f}")
