"""What runs in gensim's own Python. It cannot import this project, and exchanges plain values and files."""

import time
from itertools import cycle
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from gensim.corpora import Dictionary
from gensim.matutils import Sparse2Corpus
from gensim.models import CoherenceModel, KeyedVectors, LdaMulticore, Word2Vec
from gensim.test.utils import datapath
from scipy import sparse


def lda(channel: Any, counts_file: str, topics_file: str, stretch: int, **settings: Any) -> None:
    """Train on one more stretch of documents, or save the topics, as the channel asks."""
    counts = sparse.load_npz(counts_file)
    names = {number: str(number) for number in range(counts.shape[1])}
    model = LdaMulticore(id2word=names, eval_every=None, dtype=np.float64, **settings)
    starts, seen = cycle(range(0, counts.shape[0], stretch)), 0
    for order in channel:
        if order == "train":
            some = counts[(start := next(starts)) : start + stretch]
            # update() adds the stretch to the corpus's size, which must stay the true one.
            model.state.numdocs = counts.shape[0] - some.shape[0]
            model.update(Sparse2Corpus(some, documents_columns=False))
            seen += some.shape[0]
        else:
            np.save(topics_file, model.get_topics())
        channel.send(seen)


def coherence(channel: Any, tokens_file: str, **settings: Any) -> tuple[list[float], float]:
    """Each topic's score, and the seconds that took."""
    started, texts = time.perf_counter(), pq.read_table(tokens_file)["tokens"].to_pylist()
    scores = CoherenceModel(texts=texts, dictionary=Dictionary(texts), **settings).get_coherence_per_topic()
    return list(map(float, scores)), time.perf_counter() - started


def ldavis(channel: Any, inputs_file: str, relevance_weight: float = 1) -> dict[str, Any]:
    """pyLDAvis's map, and each topic's ten most relevant terms."""
    import pyLDAvis

    prepared = pyLDAvis.prepare(**np.load(inputs_file), sort_topics=False, n_jobs=1)
    topics = prepared.topic_coordinates
    terms = (prepared.sorted_terms(topic, relevance_weight)[:10] for topic in topics["topics"])
    return {
        **{name: np.real(topics[name]).tolist() for name in ("x", "y", "Freq")},
        "terms": [(list(map(str, own.Term)), own.relevance.tolist()) for own in terms],
    }


def word2vec(channel: Any, sentences_file: str, vectors_file: str, **settings: Any) -> float:
    """The seconds to learn from a file with a sentence on each line, which is gensim's fastest way."""
    started = time.perf_counter()
    vectors = Word2Vec(corpus_file=sentences_file, **settings).wv
    seconds = time.perf_counter() - started
    vectors.save_word2vec_format(vectors_file)
    return seconds


def wordsim(channel: Any, vectors_file: str) -> float:
    """Spearman's correlation with people's ratings of WordSim-353's pairs."""
    vectors = KeyedVectors.load_word2vec_format(vectors_file)
    return float(vectors.evaluate_word_pairs(datapath("wordsim353.tsv"))[1][0])


def nearest(channel: Any, vectors_file: str, term: str) -> list[tuple[str, float]]:
    return KeyedVectors.load_word2vec_format(vectors_file).most_similar(term)
