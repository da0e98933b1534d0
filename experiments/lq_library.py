"""Fits through libproxfit's C interface, for experiments with thousands of small fits."""

import ctypes
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Labels = NDArray[np.int32]
Setting = float | str | Floats

# The numbers of proxfit_enum and proxfit_layout.
ENUMERATIONS = {"option": 0, "penalty": 1, "solver": 4}
ROW_MAJOR, COLUMN_MAJOR, CSR, CSC = range(4)


def structure(*groups: tuple[Any, str]) -> Any:
    """A C struct, from runs of fields that share a type."""
    fields = [(name, kind) for kind, names in groups for name in names.split()]
    return type("Structure", (ctypes.Structure,), {"_fields_": fields})


Matrix = structure(
    (c_int, "layout"),
    (c_size_t, "rows columns"),
    (c_void_p, "values"),
    (c_size_t, "count stride"),
    (c_void_p, "starts32 indices32 starts64 indices64 data"),
)
Summary = structure(
    (c_size_t, "size classes features columns lambdas best"),
    (c_double, "lambda_max null_loss"),
    (c_int, "has_offsets has_feature_names numeric_classes zero_based"),
    (c_size_t, "folds fold_ids one_se warnings"),
    (c_int, "measure"),
)
Selection = structure(
    (c_size_t, "size"),
    (c_int, "measure"),
    (c_size_t, "folds"),
    (c_uint64, "seed"),
    (c_void_p, "fold_ids"),
    (c_size_t, "count"),
    (c_void_p, "validation"),
)
Point = structure(
    (c_size_t, "size"),
    (c_double, "strength objective loss gap cv_mean cv_se"),
    (c_size_t, "nonzeros iterations trace_length"),
    (c_int, "status coordinate_minimum beats_null"),
    (c_double, "stationarity min_eigenvalue power_sum"),
)


@dataclass
class Fit:
    """The model at one lambda. It holds the rows of the weights for `features` alone."""

    strength: float
    objective: float
    converged: bool
    features: NDArray[np.intp]
    weights: Floats
    intercepts: Floats

    def nonzeros(self) -> int:
        return int(np.count_nonzero(self.weights))

    def scores(self, x: Any) -> Floats:
        return np.asarray(x[:, self.features] @ self.weights + self.intercepts)


@cache
def library() -> ctypes.CDLL:
    suffix = "dylib" if sys.platform == "darwin" else "so"
    path = Path(__file__).resolve().parent.parent / f"target/release/libproxfit.{suffix}"
    if not path.exists():
        sys.exit(f"{path} is missing; run `cargo build --release` first")
    loaded = ctypes.CDLL(str(path))
    loaded.proxfit_error_message.restype = c_char_p
    return loaded


def call(function: str, *arguments: Any) -> None:
    error = c_void_p()
    if getattr(library(), f"proxfit_{function}")(*arguments, byref(error)) != 0:
        raise RuntimeError(library().proxfit_error_message(error).decode())


@cache
def number(enumeration: str, name: str) -> int:
    """The number that goes by a name. An unknown name runs into the library's error."""
    value, text = -1, c_char_p()
    while text.value != name.replace("_", "-").encode():
        value += 1
        call("name", ENUMERATIONS[enumeration], value, byref(text))
    return value


def address(array: NDArray[Any]) -> c_void_p:
    return c_void_p(array.ctypes.data)


@contextmanager
def handles(x: Any, labels: Labels, settings: dict[str, Setting]) -> Iterator[tuple[c_void_p, c_void_p, c_void_p]]:
    """The data, the options, and room for a model."""
    matrix = Matrix(layout=ROW_MAJOR, rows=x.shape[0], columns=x.shape[1])
    if isinstance(x, np.ndarray):
        matrix.layout = COLUMN_MAJOR if x.flags.f_contiguous else ROW_MAJOR
        values = np.asarray(x, np.float64, order="F" if x.flags.f_contiguous else "C")
    else:
        values, starts, indices = x.data, x.indptr.astype(np.int64), x.indices.astype(np.int64)
        matrix.layout = {"csr": CSR, "csc": CSC}[x.format]
        matrix.starts64, matrix.indices64 = address(starts), address(indices)
    matrix.values, matrix.count = address(values), values.size
    labels = np.ascontiguousarray(labels, np.int32)
    data, options, model = c_void_p(), c_void_p(), c_void_p()
    try:
        sizes = c_size_t(labels.size), c_size_t(int(labels.max()) + 1)
        call("data_new", byref(matrix), address(labels), *sizes, byref(data))
        call("options_new", byref(options))
        for name, value in settings.items():
            option = number("option", name)
            if isinstance(value, np.ndarray):
                call("options_set_list", options, option, address(value), c_size_t(value.size))
            else:
                plain = number(name, value) if isinstance(value, str) else value
                call("options_set", options, option, c_double(plain))
        yield data, options, model
    finally:
        library().proxfit_model_free(model)
        library().proxfit_options_free(options)
        library().proxfit_data_free(data)


def fit(x: Any, labels: Labels, settings: dict[str, Setting]) -> list[Fit]:
    """The path for a dense, CSR or CSC matrix. Settings have the names of the command's options."""
    with handles(x, labels, settings) as (data, options, model):
        call("fit", data, options, byref(model))
        summary = summary_of(model)
        return [read_fit(model, c_size_t(at), summary.columns) for at in range(summary.lambdas)]


def cross_validate(
    x: Any, labels: Labels, settings: dict[str, Setting], folds: int, seed: int
) -> tuple[Fit, Fit, float]:
    """The fits at the best lambda and at the 1se one, and the CPU seconds of the search."""
    with handles(x, labels, settings) as (data, options, model):
        selection, start = Selection(size=ctypes.sizeof(Selection), folds=folds, seed=seed), time.process_time()
        call("cross_validate", data, options, byref(selection), byref(model))
        seconds, summary = time.process_time() - start, summary_of(model)
        best, one_se = (read_fit(model, c_size_t(at), summary.columns) for at in (summary.best, summary.one_se))
        return best, one_se, seconds


def summary_of(model: c_void_p) -> Any:
    summary = Summary(size=ctypes.sizeof(Summary))
    call("model_summary", model, byref(summary))
    return summary


def read_fit(model: c_void_p, index: c_size_t, columns: int) -> Fit:
    point, intercepts = Point(size=ctypes.sizeof(Point)), np.empty(columns)
    call("model_point", model, index, byref(point))
    call("model_intercepts", model, index, address(intercepts), c_size_t(columns))
    rows, places = np.empty((2, point.nonzeros), np.intp)
    values = np.empty(point.nonzeros)
    arrays = address(rows), address(places), address(values)
    call("model_sparse_weights", model, index, *arrays, c_size_t(point.nonzeros))
    features, slots = np.unique(rows, return_inverse=True)
    weights = np.zeros((features.size, columns))
    weights[slots, places] = values
    return Fit(point.strength, point.objective, point.status == 0, features, weights, intercepts)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = ["| " + " | ".join(row) + " |" for row in [header, *rows]]
    print(f"{title}\n", lines[0], "|---" * len(header) + "|", *lines[1:], "", sep="\n", flush=True)
