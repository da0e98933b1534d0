"""The plots of the study in mixed_norms.py."""

import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

# Colours that stay apart for colour-blind readers (Okabe and Ito), each with its own marker.
STYLES = {
    "exclusive": ("#D55E00", "o"),
    "lasso": ("#0072B2", "s"),
    "group": ("#009E73", "^"),
    "exclusive-feature": ("#CC79A7", "D"),
    "ridge": ("#000000", "v"),
    "group-class": ("#E69F00", "P"),
}


@dataclass(frozen=True)
class Result:
    """The held-out figures along the path of the 80/20 split, and in each fold at its best."""

    data: str
    loss: str
    penalty: str
    path: list[dict[str, float]]
    folds: list[dict[str, float]]

    def mean(self, name: str) -> float:
        return statistics.mean(figures[name] for figures in self.folds)

    def along_path(self, name: str) -> list[float]:
        return [figures[name] for figures in self.path if figures["nonzeros"] > 0]


def draw(axes: Any, result: Result, x: list[float], y: list[float], **style: Any) -> None:
    colour, marker = STYLES[result.penalty]
    style = {"markersize": 3.5, "linewidth": 1.4, "label": result.penalty, **style}
    axes.plot(x, y, color=colour, marker=marker, **style)
    axes.grid(visible=True, color="0.92")
    axes.spines[["top", "right"]].set_visible(False)


def grid(results: list[Result]) -> tuple[Figure, dict[str, Any]]:
    """A row of two panels for each data set."""
    names = list(dict.fromkeys(result.data for result in results))
    figure = Figure(figsize=(9, 3.3 * len(names) + 0.5), layout="constrained")
    return figure, dict(zip(names, figure.subplots(len(names), 2, squeeze=False), strict=True))


def save(figure: Figure, path: Path) -> None:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels), frameon=False)
    figure.savefig(path, dpi=110)


def draw_summary(results: list[Result], path: Path) -> None:
    """The paper's Figure 1, for each data set. Hollow marks are the softmax."""
    figure, rows = grid(results)
    for result in results:
        left, right = rows[result.data]
        style: dict[str, Any] = {"markersize": 8, "linestyle": ""}
        if result.loss == "softmax":
            style |= {"markerfacecolor": "none", "label": None}
        # Sparsities near 100% lie too close together, so the axis shows what is left.
        draw(left, result, [100 * (1 - result.mean("sparsity"))], [result.mean("macro_f1")], **style)
        draw(right, result, [result.mean("macro_recall")], [result.mean("macro_precision")], **style)
        left.set(title=result.data, xscale="log", xlabel="non-zero weights", ylabel="macro-F1")
        left.xaxis.set_major_formatter(StrMethodFormatter("{x:g}%"))
        right.set(title=result.data, xlabel="macro-recall", ylabel="macro-precision")
    figure.suptitle("8-fold means at the chosen lambda (filled: margin 1; hollow: softmax)")
    save(figure, path)


def draw_structure(results: list[Result], path: Path) -> None:
    """The paper's Figure 2, with its loss."""
    figure, rows = grid(results)
    for result in results:
        if result.loss == "margin 1" and result.penalty not in ("ridge", "group-class"):
            used = [1 - zeros for zeros in result.along_path("sparsity")]
            for axes, name in zip(rows[result.data], ["std_feature", "std_class"], strict=True):
                draw(axes, result, used, result.along_path(name))
                axes.set(title=result.data, xlabel="fraction of non-zero weights", ylabel=name)
                axes.set_xscale("log")
                axes.set_yscale("symlog", linthresh=1e-6 if name == "std_feature" else 1e-4)
    for axes in figure.axes:
        axes.set_ylim(bottom=-0.1 * axes.yaxis.get_transform().linthresh)  # type: ignore[attr-defined]
    save(figure, path)


def draw_sizes(results: list[Result], path: Path) -> None:
    figure, rows = grid(results)
    for result in results:
        axes = rows[result.data][int(result.loss == "softmax")]
        draw(axes, result, result.along_path("nonzeros"), result.along_path("macro_f1"))
        axes.set(title=f"{result.data}, {result.loss}", xscale="log", ylim=(0, 1))
        axes.set(xlabel="non-zero weights", ylabel="held-out macro-F1")
    save(figure, path)


def draw_small_models(results: list[Result], path: Path) -> None:
    """The sparse penalties on the first data set, with the default loss."""
    figure, rows = grid(results[:1])
    left, right = rows[results[0].data]
    for result in results:
        if result.data in rows and result.loss == "softmax" and result.penalty in list(STYLES)[:3]:
            for axes, name in [(left, "macro_f1"), (right, "empty_classes")]:
                draw(axes, result, result.along_path("nonzeros"), result.along_path(name))
                axes.set(xscale="log", xlabel="non-zero weights", xlim=(30, 30_000))
                axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    left.set(title=f"Held-out macro-F1 on {results[0].data}", ylim=(0, None))
    right.set(title="Classes left with no feature")
    save(figure, path)


def draw_all(results: list[Result], folder: Path) -> None:
    draw_summary(results, folder / "mixed-norms-summary.png")
    draw_structure(results, folder / "mixed-norms-structure.png")
    draw_sizes(results, folder / "mixed-norms-sizes.png")
    draw_small_models(results, folder / "mixed-norms-small-models.png")
