"""Other tools' LDA, each with two threads, alpha sum 5, beta 0.01 and no optimisation of priors.

A peer is a generator. It loads the tokens and trains, and after each short stretch yields the steps so far
and a function that gives its topics as they stand.
"""

from collections.abc import Callable, Iterator

import numpy as np

ALPHA_SUM, BETA = 5.0, 0.01

Training = Iterator[tuple[int, Callable[[], np.ndarray]]]

# Online variational Bayes damps its first steps by this offset. Much lower or higher does far worse.
ONLINE_OFFSET = 64.0
