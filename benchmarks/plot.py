"""Draws recall against latency."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure


def draw(title: str, points: Mapping[str, tuple[float, float]], ours: str, path: Path) -> None:
    """Each system's point is its median milliseconds and its R@10."""
    figure = Figure(figsize=(7, 3.8), dpi=110, layout="constrained")
    axes = figure.add_subplot(
        title=title, xscale="log", xlabel="median time of a recall (ms)", ylabel="R@10"
    )
    for system, point in points.items():
        colour = "tab:blue" if system.startswith(ours) else "dimgrey"
        axes.plot(*point, "o", color=colour)
        axes.annotate(system, point, (0, 7), textcoords="offset points", ha="center", color=colour)
    axes.margins(0.18, 0.15)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Software": None})
