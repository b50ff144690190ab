"""Topic shares for new documents, against tomotopy's `infer` at equal perplexity."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import tomotopy

import textmine_spark as tm
from benchmarks.corpora import Corpus
from benchmarks.measure import MASTER, THREADS, report
from benchmarks.peers import ALPHA_SUM, BETA, tomotopy_lda
from benchmarks.steps import REPEATS, our_step, seconds_of
from textmine_spark.topics.estimate import Estimate
from textmine_spark.topics.weights import TopicWeights

_TRAINING_SWEEPS = 50


def _copy_of(peer: tomotopy.LDAModel, corpus: Corpus, phi: np.ndarray) -> tuple[tm.LDAModel, np.ndarray]:
    """tomotopy's topics as a model of ours, and the same topics in that model's order."""
    counts = np.rint(phi * (peer.get_count_by_topics() + len(phi) * BETA) - BETA).astype(np.int64)
    weights = TopicWeights.largest_first(
        Estimate(counts, 1, np.full(peer.k, ALPHA_SUM / peer.k, np.float32), BETA, {})
    )
    details = {"settings": {}, "alpha": weights.alpha.tolist(), "beta": BETA}
    return tm.LDAModel(weights.beside(pa.table({"term": corpus.terms})), None, details), weights.dense()[
        :, : peer.k
    ]


@click.command()
@click.option("--k", default=100)
@click.option("--seed", default=2027)
def inference(k: int, seed: int) -> None:
    """Topic shares for 200,000 new documents.

    Both hold the same topics: ours are copied from tomotopy's. Shares come from a document's even tokens,
    and its odd ones are scored.
    """
    spark, corpus = tm.start_spark(MASTER), Corpus("wikipedia_200k")
    peer = tomotopy_lda.loaded(corpus, k, seed)
    peer.train(_TRAINING_SWEEPS, workers=THREADS)
    phi = tomotopy_lda.probabilities(corpus, peer)
    with TemporaryDirectory() as folder:
        model, own_phi = _copy_of(peer, corpus, phi)
        model.save(f"{folder}/model")
        words, offsets = corpus.held_out
        held_out = [part for part in np.split(words, offsets[1:-1]) if len(part) > 1]
        seen = [corpus.terms.take(part[::2]).to_pylist() for part in held_out]

        def perplexity(phi: np.ndarray, shares: np.ndarray) -> float:
            logs = [np.log(phi[part[1::2]] @ row) for part, row in zip(held_out, shares, strict=True)]
            return round(float(np.exp(-np.concatenate(logs).mean())), 1)

        def infer(lists: list[list[str]], iterations: int) -> np.ndarray:
            documents = [peer.make_doc(tokens) for tokens in lists]
            # One at a time, it copies its whole table for each document: a hundred times slower.
            return np.array(peer.infer(documents, iterations=iterations, workers=THREADS, together=True)[0])

        shares = model.transform(
            spark.createDataFrame(list(enumerate(seen)), "id long, tokens array<string>")
        )
        own_perplexity = perplexity(own_phi, np.array([row.shares for row in shares.orderBy("id").collect()]))
        tried = {
            iterations: perplexity(phi, infer(seen, iterations)) for iterations in (5, 10, 20, 50, 100, 200)
        }
        # Where it never does as well, it gets the fewest iterations that come within 1% of its own best.
        goal = max(own_perplexity, 1.01 * min(tried.values()))
        iterations = min(count for count, value in tried.items() if value <= goal)
        new = Corpus("wikipedia_other_200k").training

        def peer_step(source: Path, out: str) -> None:
            rows = pq.read_table(source)
            found = infer(rows["tokens"].to_pylist(), iterations)
            pq.write_table(
                pa.table({"id": rows["id"], "shares": pa.FixedSizeListArray.from_arrays(found.ravel(), k)}),
                out,
            )

        small = Corpus("poliblog5k").training
        own = seconds_of(our_step(spark, step="apply", model=f"{folder}/model"), new, REPEATS, small)
        other = seconds_of(peer_step, new, 1, small)
    report(
        "inference",
        ours={"seconds": own, "perplexity": own_perplexity},
        tomotopy={"seconds": other, "iterations": iterations, "perplexity": tried},
        ratio=round(other / own, 2),
    )
