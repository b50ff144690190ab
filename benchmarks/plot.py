"""Quality against time, from the latest race on each corpus and K."""

from typing import Any

import click
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.corpora import ROOT
from benchmarks.measure import logged
from benchmarks.runner import TOOLS

_COLOURS = {tool: f"C{number}" for number, tool in enumerate(list(TOOLS)[1:])}


@click.command()
def plot() -> None:
    """Draw docs/race.png from the logged races."""
    races = {(race["corpus"], race["k"]): race for race in logged("race")}
    figure = Figure((5.5 * min(len(races), 2), 4 * -(-len(races) // 2)), layout="constrained")
    lines = {}
    for place, key in enumerate(sorted(races), 1):
        axes = figure.add_subplot(-(-len(races) // 2), min(len(races), 2), place)
        _draw(axes, races[key])
        lines |= {line.get_label(): line for line in axes.get_legend_handles_labels()[0]}
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(ROOT / "docs" / "race.png", dpi=100)


def _draw(axes: Axes, race: dict[str, Any]) -> None:
    for tool, result in race["tools"].items():
        if points := sorted((point["seconds"], point["perplexity"]) for point in result["points"]):
            style = "s--" if "partitioned" in tool else "o-"
            axes.plot(
                *zip(*points, strict=True), style, markersize=4, color=_COLOURS.get(tool, "black"), label=tool
            )
    mark = race["mark"]["perplexity"]
    axes.axhline(mark, color="grey", linestyle=":", label="the mark")
    axes.set(title=f"{race['corpus']}, K={race['k']}", xlabel="seconds", ylabel="held-out perplexity")
    axes.set(xlim=(0, None), ylim=(0.95 * mark, 1.6 * mark))
