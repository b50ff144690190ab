"""Time to the same topic quality. The mark is tomotopy's after 200 sweeps, with 0.002 off its NPMI."""

import math
import sys
from dataclasses import dataclass, field
from typing import Any

import click
import numpy as np

from benchmarks.corpora import Corpus
from benchmarks.measure import report
from benchmarks.peers import mallet
from benchmarks.peers.ours import FIXED_PRIORS
from benchmarks.peers.tomotopy_lda import MARK_SWEEPS
from benchmarks.runner import TOOLS, running

PATIENCE = 12
_NPMI_SLACK = 0.002
# The numbers of sweeps to try, for tools that cannot go on from a fit.
_LADDER = [10, 15, 20, 30, 40, 50, 60, 70, 85, 100, 120, 140, 170, 200, 250, 320, 400, 500, 700, 1000, 2000]
# A tool is scored each time that its clock has grown by this factor: often near the mark, seldom before.
_NEAR, _OFTEN, _SELDOM = 1.02, 1.04, 1.4
_OVERSHOOT = 1.6
# topica's other samplers fall well behind its default one on imdb_50k; --peer adds them.
_PEERS = [tool for tool in list(TOOLS)[2:] if tool == "topica sparse" or "topica" not in tool]

Point = dict[str, float]


@dataclass
class Result:
    points: list[Point] = field(default_factory=list)
    peak_gib: float = 0
    stopped_at: float | None = None
    failure: str | None = None

    def time_to(self, mark: Point) -> float:
        return min((point["seconds"] for point in self.points if meets(point, mark)), default=np.inf)


def meets(point: Point, mark: Point) -> bool:
    return point["perplexity"] <= mark["perplexity"] and point.get("npmi", -1) >= mark["npmi"]


def mark_of(point: Point) -> Point:
    return {"perplexity": point["perplexity"], "npmi": round(point["npmi"] - _NPMI_SLACK, 4)}


@dataclass
class Race:
    corpus: Corpus
    k: int
    seed: int
    spark_started: bool

    def follow(self, tool: str, mark: Point | None, limit: float, result: Result, **settings: Any) -> None:
        """Add a run's points to `result`, until it meets the mark or the time limit."""
        with running(tool, self.corpus, self.spark_started, k=self.k, seed=self.seed, **settings) as run:
            until = 0.0
            while reached := run.go_on(until, limit):
                steps, phi = reached
                scores = self.corpus.score(phi, mark["perplexity"] * _NEAR if mark else np.inf)
                result.points.append(point := {"steps": steps, "seconds": round(run.seconds, 1), **scores})
                print(tool, point, file=sys.stderr, flush=True)
                if "sweeps" in settings or (
                    meets(point, mark) if mark else (tool, steps) == ("tomotopy", MARK_SWEEPS)
                ):
                    break
                if tool != "tomotopy":
                    growth = _OFTEN if mark and "npmi" in point else _SELDOM
                    until = min(run.seconds * growth, max(0.9 * limit, run.seconds))
            else:
                result.stopped_at = round(limit, 1)
        result.peak_gib = max(result.peak_gib, run.usage.peak_gib)

    def climb(
        self, tool: str, mark: Point, limit: float, start: int, result: Result, **settings: Any
    ) -> None:
        """Run up or down the ladder, to the fewest sweeps that meet the mark within the time limit."""
        rung, tried = _LADDER.index(start), set()
        while rung not in tried and 0 <= rung < len(_LADDER):
            tried.add(rung)
            done = [point for point in result.points if point["steps"] == _LADDER[rung]]
            if not done:
                self.follow(tool, mark, limit, result, sweeps=_LADDER[rung], **settings)
                done = [point for point in result.points if point["steps"] == _LADDER[rung]]
            rung += -1 if not done or meets(done[0], mark) else 1

    def probe(self, tool: str, mark: Point, limit: float, result: Result) -> None:
        """Give a tool that cannot go on from a fit as many sweeps as the time limit is likely to allow."""
        sweeps = _LADDER[1]
        while result.stopped_at is None:
            # A run may overshoot, and a model that is too late still shows what the time allows.
            self.follow(tool, mark, _OVERSHOOT * limit, result, sweeps=sweeps)
            if result.stopped_at:
                return
            point = result.points[-1]
            if meets(point, mark):
                self.climb(tool, mark, limit, max(rung for rung in _LADDER if rung < sweeps), result)
                return
            if point["seconds"] >= limit:
                result.stopped_at = point["seconds"]
            # Loading is a large part of the first run, and sweeps get faster.
            sweeps = math.ceil(sweeps * limit / point["seconds"] * (1.9 if sweeps == _LADDER[1] else 1.15))


@click.command()
@click.option("--corpus", "name", default="imdb_50k")
@click.option("--k", default=100)
@click.option("--seed", default=2027)
@click.option("--spark-started", is_flag=True, help="Leave Spark's start out of our time, and of MLlib's.")
@click.option(
    "--partitioned", is_flag=True, help="Also race the partitioned executor, and find MLlib's best."
)
@click.option("--peer", "peers", multiple=True, type=click.Choice(list(TOOLS)[2:]), default=_PEERS)
def race(
    name: str, k: int, seed: int, spark_started: bool, partitioned: bool, peers: tuple[str, ...]
) -> None:
    """Time each tool from tokens in Parquet to a model that meets the mark."""
    mallet.install()
    contest = Race(Corpus(name), k, seed, spark_started)
    # Preparing the tokens is on no tool's clock.
    print(f"Racing on {contest.corpus.folder}", file=sys.stderr)
    results = {tool: Result() for tool in ["tomotopy", "ours", *["ours partitioned"] * partitioned, *peers]}
    contest.follow("tomotopy", None, np.inf, results["tomotopy"])
    mark = mark_of(results["tomotopy"].points[-1])
    contest.climb("ours", mark, np.inf, 70, results["ours"], **FIXED_PRIORS)
    own = results["ours"].time_to(mark)
    forced = {**FIXED_PRIORS, "executor": "partitioned"}
    if partitioned:
        # The executors give the same model, so they need the same sweeps.
        sweeps = min(point["steps"] for point in results["ours"].points if meets(point, mark))
        contest.follow("ours", mark, np.inf, results["ours partitioned"], sweeps=sweeps, **forced)

    def fastest() -> tuple[float, str]:
        return min((results[tool].time_to(mark), tool) for tool in ["tomotopy", *peers])

    for tool in peers:
        # A peer that is slower than another cannot change the ratio.
        limit = min(PATIENCE * own, fastest()[0])
        try:
            if tool.startswith("topica"):
                contest.probe(tool, mark, limit, results[tool])
            elif tool.startswith("MLlib") and partitioned:
                contest.follow(tool, None, PATIENCE * own, results[tool])
            else:
                contest.follow(tool, mark, limit, results[tool])
        except ChildProcessError as error:
            results[tool].failure = str(error)
    ratios = {
        tool: round(fastest()[0] / results[tool].time_to(mark), 2) for tool in results if "ours" in tool
    }
    if partitioned and (
        points := [point for tool in peers if "MLlib" in tool for point in results[tool].points]
    ):
        best = min(points, key=lambda point: point["perplexity"])
        contest.climb("ours", mark_of(best), np.inf, 20, results["ours partitioned"], **forced)
        ratios["at MLlib's best"] = round(
            best["seconds"] / results["ours partitioned"].time_to(mark_of(best)), 2
        )
    tools = {tool: vars(result) for tool, result in results.items()}
    report(
        "race",
        corpus=name,
        k=k,
        seed=seed,
        mark=mark,
        fastest_peer=fastest()[::-1],
        ratios=ratios,
        tools=tools,
    )
