"""MALLET's ParallelTopicModel, driven in one JVM so that no time goes to saving and loading its files."""

from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pyspark
from py4j.java_gateway import JavaGateway, get_field, set_field

from benchmarks.corpora import WORK, Corpus
from benchmarks.measure import THREADS
from benchmarks.peers import ALPHA_SUM, BETA, Training
from benchmarks.peers.conda import create_environment

HOME = WORK / "mallet"
_STRETCH = 10


def install() -> None:
    if not (HOME / "dist" / "mallet.jar").exists():
        create_environment(HOME, "mallet")


def train(corpus: Corpus, k: int, seed: int, stretch: int = _STRETCH, optimize_interval: int = 0) -> Training:
    gateway = JavaGateway.launch_gateway(
        jarpath=str(next(Path(pyspark.__file__).parent.glob("jars/py4j*.jar"))),
        classpath=str(HOME / "dist" / "*"),
        javaopts=["-Xmx12g", "-XX:+UseParallelGC"],
        java_path=str(HOME / "bin" / "java"),
        die_on_exit=True,
    )
    model = gateway.jvm.cc.mallet.topics.ParallelTopicModel(k, ALPHA_SUM, BETA)
    model.setRandomSeed(seed)
    model.addInstances(_instances(gateway.jvm, corpus))
    model.setNumThreads(THREADS)
    model.setNumIterations(stretch)
    model.setOptimizeInterval(optimize_interval)
    model.setTopicDisplay(0, 0)
    set_field(model, "printLogLikelihood", False)
    for sweeps in count(stretch, stretch):
        # Each call would otherwise repeat the last one's random numbers.
        model.setRandomSeed(seed + sweeps)
        model.estimate()
        yield sweeps, partial(_probabilities, gateway.jvm, corpus, model)


def _instances(jvm: Any, corpus: Corpus) -> Any:
    pipe, pipes = jvm.cc.mallet.pipe, jvm.java.util.ArrayList()
    pipes.add(pipe.CharSequence2TokenSequence(jvm.java.util.regex.Pattern.compile("[^ ]+")))
    pipes.add(pipe.TokenSequence2FeatureSequence())
    instances = jvm.cc.mallet.types.InstanceList(pipe.SerialPipes(pipes))
    with TemporaryDirectory() as folder:
        lines = pc.binary_join(pq.read_table(corpus.training)["tokens"], " ")
        (file := Path(folder) / "lines.txt").write_text("\n".join(lines.to_pylist()), "utf-8")
        instances.addThruPipe(pipe.iterator.SimpleFileLineIterator(str(file)))
    return instances


def _probabilities(jvm: Any, corpus: Corpus, model: Any) -> np.ndarray:
    with TemporaryDirectory() as folder:
        model.printTypeTopicCounts(jvm.java.io.File(f"{folder}/counts.txt"))
        rows = [line.split(" ") for line in Path(folder, "counts.txt").read_text("utf-8").splitlines()]
    weights = np.full((len(rows), model.getNumTopics()), get_field(model, "beta"))
    for term, (_, _, *pairs) in enumerate(rows):
        for topic, tokens in (pair.split(":") for pair in pairs):
            weights[term, int(topic)] += int(tokens)
    return corpus.in_order(weights.T, [row[1] for row in rows])
