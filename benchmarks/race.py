"""Time to the same topic quality. The mark is tomotopy's after 200 sweeps, with 0.002 off its NPMI."""

import math
import sys
from dataclasses import dataclass, field
from typing import Any

import click
import numpy as np

from benchmarks.corpora import Corpus
from benchmarks.measure import logged, report
from benchmarks.peers import gensim_apart, mallet
from benchmarks.peers.ours import FIXED_PRIORS
from benchmarks.peers.tomotopy_lda import MARK_SWEEPS
from benchmarks.runner import TOOLS, running

PATIENCE = 12
_NPMI_SLACK = 0.002
# The numbers of sweeps to try, for tools that cannot go on from a fit.
_LADDER = [1, 2, 3, 5, 10, 15, *range(20, 80, 10), 85, 100, 120, 140, 170, 200, 250, 320, 400, 500, 700, 1000]
_FIRST_PROBE = 15
# A tool is scored each time that its clock has grown by this factor: often near the mark, seldom before.
_NEAR, _OFTEN, _SELDOM = 1.02, 1.04, 1.4
_OVERSHOOT = 1.6
# topica's other samplers fall well behind its default one on imdb_50k; --peer adds them.
_PEERS = [tool for tool in list(TOOLS)[2:] if tool == "topica sparse" or "topica" not in tool]
_PARTITIONED = {**FIXED_PRIORS, "executor": "partitioned"}

Point = dict[str, float]


@dataclass
class Result:
    points: list[Point] = field(default_factory=list)
    peak_gib: float = 0
    stopped_at: float | None = None
    failure: str | None = None

    def time_to(self, mark: Point) -> float:
        return self._least("seconds", mark)

    def steps_to(self, mark: Point) -> float:
        return self._least("steps", mark)

    def _least(self, measure: str, mark: Point) -> float:
        return min((point[measure] for point in self.points if meets(point, mark)), default=np.inf)


def meets(point: Point, mark: Point) -> bool:
    return point["perplexity"] <= mark["perplexity"] and point.get("npmi", -1) >= mark["npmi"]


def mark_of(point: Point) -> Point:
    return {"perplexity": point["perplexity"], "npmi": round(point["npmi"] - _NPMI_SLACK, 4)}


def mark_set_by(results: dict[str, Result]) -> Point:
    return mark_of(results["tomotopy"].points[-1])


@dataclass
class Race:
    corpus: Corpus
    k: int
    seed: int
    spark_started: bool

    def set_the_pace(self, start: int, known: Point | None = None) -> dict[str, Result]:
        """tomotopy's run, which sets the mark unless that is known, and ours."""
        results = {"tomotopy": Result(), "ours": Result()}
        if not known:
            self.follow("tomotopy", None, np.inf, results["tomotopy"])
        self.climb("ours", known or mark_set_by(results), np.inf, start, results["ours"], **FIXED_PRIORS)
        return results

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
                    until = min(run.seconds * growth, max(0.9 * limit, run.seconds * _OFTEN))
            else:
                result.stopped_at = round(limit, 1)
        result.peak_gib = max(result.peak_gib, run.usage.peak_gib)

    def climb(
        self, tool: str, mark: Point, limit: float, start: int, result: Result, **settings: Any
    ) -> None:
        """Run up or down the ladder, to the fewest sweeps that meet the mark within the time limit."""
        rung, tried = _LADDER.index(start), set()
        while rung not in tried and 0 <= rung < len(_LADDER) and _LADDER[rung] < result.steps_to(mark):
            tried.add(rung)
            done = [point for point in result.points if point["steps"] == _LADDER[rung]]
            if not done:
                self.follow(tool, mark, limit, result, sweeps=_LADDER[rung], **settings)
                done = [point for point in result.points if point["steps"] == _LADDER[rung]]
            rung += -1 if not done or meets(done[0], mark) else 1

    def probe(self, tool: str, mark: Point, limit: float, result: Result) -> None:
        """Give a tool that cannot go on from a fit as many sweeps as the time limit is likely to allow."""
        sweeps = _FIRST_PROBE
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
            sweeps = math.ceil(sweeps * limit / point["seconds"] * (1.9 if sweeps == _FIRST_PROBE else 1.15))


def _logged_results(which: dict[str, Any]) -> dict[str, Result]:
    if not (races := [race for race in logged("race") if which.items() <= race.items()]):
        raise click.UsageError(f"There is no logged race to resume with {which}.")
    return {tool: Result(**result) for tool, result in races[-1]["tools"].items()}


@click.command()
@click.option("--corpus", "name", default="imdb_50k")
@click.option("--k", default=100)
@click.option("--seed", default=2027)
@click.option("--spark-started", is_flag=True, help="Leave Spark's start out of our time, and of MLlib's.")
@click.option(
    "--partitioned", is_flag=True, help="Also race the partitioned executor, and find MLlib's best."
)
@click.option("--peer", "peers", multiple=True, type=click.Choice(list(TOOLS)[2:]), default=_PEERS)
@click.option("--start", default=85, type=click.Choice(_LADDER), help="The sweeps that we try first.")
@click.option("--topica-start", type=click.Choice(_LADDER), help="The sweeps that topica tries first.")
@click.option("--resume", is_flag=True, help="Keep the logged race, and run only what is named.")
@click.option("--mark", "given", type=(float, float), help="An earlier race's perplexity and NPMI.")
@click.option("--patience", default=float(PATIENCE), help="Stop a peer at so many times our time.")
def race(
    name: str,
    k: int,
    seed: int,
    spark_started: bool,
    partitioned: bool,
    peers: tuple[str, ...],
    start: int,
    topica_start: int | None,
    resume: bool,
    given: tuple[float, float] | None,
    patience: float,
) -> None:
    """Time each tool from tokens in Parquet to a model that meets the mark."""
    mallet.install()
    gensim_apart.install()
    contest = Race(Corpus(name), k, seed, spark_started)
    # Preparing the tokens is on no tool's clock.
    print(f"Racing on {contest.corpus.folder}", file=sys.stderr)
    which = {"corpus": name, "k": k, "seed": seed, "spark_started": spark_started}
    known = {"perplexity": given[0], "npmi": given[1]} if given else None
    results = _logged_results(which) if resume else contest.set_the_pace(start, known)
    mark = known or mark_set_by(results)
    own = results["ours"].time_to(mark)
    if partitioned:
        # The executors give the same model, so they need the same sweeps.
        sweeps, results["ours partitioned"] = results["ours"].steps_to(mark), Result()
        contest.follow("ours", mark, np.inf, results["ours partitioned"], sweeps=sweeps, **_PARTITIONED)
    partitioned = "ours partitioned" in results

    def fastest() -> tuple[float, str]:
        return min((result.time_to(mark), tool) for tool, result in results.items() if "ours" not in tool)

    def log(**more_ratios: float) -> None:
        ratios = {tool: fastest()[0] / results[tool].time_to(mark) for tool in results if "ours" in tool}
        report(
            "race",
            **which,
            mark=mark,
            fastest_peer=fastest()[::-1] if fastest()[0] < np.inf else None,
            ratios={
                tool: round(ratio, 2) for tool, ratio in (ratios | more_ratios).items() if ratio < np.inf
            },
            tools={tool: vars(result) for tool, result in results.items()},
        )

    log()
    for tool in peers:
        results[tool] = Result()
        # A peer that is slower than another cannot change the ratio.
        limit = min(patience * own, fastest()[0])
        try:
            if tool.startswith("topica") and topica_start:
                contest.climb(tool, mark, _OVERSHOOT * limit, topica_start, results[tool])
            elif tool.startswith("topica"):
                contest.probe(tool, mark, limit, results[tool])
            elif tool.startswith("MLlib") and partitioned:
                contest.follow(tool, None, patience * own, results[tool])
            else:
                contest.follow(tool, mark, limit, results[tool])
        except ChildProcessError as error:
            results[tool].failure = str(error)
        # A race can take over an hour, so each peer's end is a point to resume from.
        log()
    if partitioned and (
        points := [point for tool in results if "MLlib" in tool for point in results[tool].points]
    ):
        best, forced = min(points, key=lambda point: point["perplexity"]), results["ours partitioned"]
        contest.climb("ours", mark_of(best), np.inf, _LADDER[0], forced, **_PARTITIONED)
        # MLlib levels off, so its very best model comes late by chance.
        nearly = min(point["seconds"] for point in points if point["perplexity"] <= best["perplexity"] * 1.01)
        log(**{"at MLlib's best": nearly / forced.time_to(mark_of(best))})
