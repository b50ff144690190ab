"""Other tools' LDA, each with two threads, alpha sum 5, beta 0.01 and no optimisation of priors.

A peer is a generator. It loads the tokens and trains, and after each short stretch yields the steps so far
and a function that gives its topics as they stand.
"""

from collections.abc import Callable, Iterator

import numpy as np

ALPHA_SUM, BETA = 5.0, 0.01

Training = Iterator[tuple[int, Callable[[], np.ndarray]]]
