"""One tool in a process of its own, with a clock that stops while the referee scores it."""

import json
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.corpora import ROOT, Corpus
from benchmarks.measure import Usage, watching

# Each tool's module in `peers`, its generator, and the settings that make it this tool.
TOOLS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "ours": ("ours", "train", {}),
    "tomotopy": ("tomotopy_lda", "train", {}),
    "MALLET": ("mallet", "train", {}),
    **{
        f"topica {name}": ("topica_lda", "train", {"sampler": name})
        for name in ("sparse", "warp", "lightlda", "cvb0")
    },
    "scikit-learn": ("variational", "train_sklearn", {}),
    "gensim": ("variational", "train_gensim", {}),
    **{f"MLlib {name}": ("mllib", "train", {"optimizer": name}) for name in ("online", "em")},
}


@dataclass
class Running:
    process: subprocess.Popen
    snapshot: Path
    usage: Usage
    seconds: float = 0

    def go_on(self, until: float, limit: float) -> tuple[int, np.ndarray] | None:
        """Train until the clock reads `until`. Returns the steps and topics, or None at the `limit`."""
        print(until, file=self.process.stdin, flush=True)
        if not select.select([self.process.stdout], [], [], np.clip(limit - self.seconds, 0, 1e6))[0]:
            return None
        if not (line := self.process.stdout.readline()):
            raise ChildProcessError(f"The tool ended with status {self.process.wait()}.")
        steps, self.seconds = json.loads(line)
        self.process.stdout.readline()
        return steps, np.load(self.snapshot)


@contextmanager
def running(tool: str, corpus: Corpus, spark_started: bool = False, **settings: Any) -> Iterator[Running]:
    with TemporaryDirectory() as folder:
        snapshot = Path(folder) / "topics.npy"
        order = json.dumps([tool, corpus.name, spark_started, settings, str(snapshot)])
        process = subprocess.Popen(
            [sys.executable, "-m", "benchmarks.runner", order],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=ROOT,
            # BLAS threads on top of a tool's own would only compete with them.
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1", "TMPDIR": folder, "SPARK_LOCAL_DIRS": folder},
            start_new_session=True,
        )
        try:
            with watching(process.pid) as usage:
                process.stdout.readline()
                yield Running(process, snapshot, usage)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _serve(tool: str, corpus: str, spark_started: bool, settings: dict[str, Any], snapshot: str) -> None:
    # Whatever the tool prints goes to standard error.
    replies = os.fdopen(os.dup(1), "w", 1)
    os.dup2(2, 1)
    module, function, own = TOOLS[tool]
    train = getattr(import_module(f"benchmarks.peers.{module}"), function)
    if spark_started and module in ("ours", "mllib"):
        # A session that is in use has also started its workers and loaded its classes.
        next(train(Corpus("poliblog5k"), **own, **{**settings, "k": 2}))
    print("ready", file=replies)
    until, seconds, resumed = float(input()), 0.0, time.perf_counter()
    for steps, topics in train(Corpus(corpus), **own, **settings):
        if (clock := seconds + time.perf_counter() - resumed) >= until:
            print(json.dumps([steps, seconds := clock]), file=replies)
            np.save(snapshot, topics())
            print("saved", file=replies)
            until, resumed = float(input()), time.perf_counter()


if __name__ == "__main__":
    _serve(*json.loads(sys.argv[1]))
