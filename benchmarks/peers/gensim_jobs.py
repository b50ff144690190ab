"""What runs in gensim's own Python. It cannot import this project, and exchanges plain values and files."""

from itertools import cycle
from typing import Any

import numpy as np
from gensim.matutils import Sparse2Corpus
from gensim.models import LdaMulticore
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
