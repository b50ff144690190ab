"""Log-odds of a group against all others, under an informative Dirichlet prior.

Monroe, Colaresi and Quinn, "Fightin' Words", Political Analysis 16(4), 2008.
"""

from typing import Any

import numpy as np
from pyspark.sql import Column
from pyspark.sql import functions as F


def log_odds[Values: (np.ndarray, Column)](
    n: Values, uses: Values, size: Values, total: Any, prior: float
) -> dict[str, Values]:
    """A term has `n` of a group's `size` tokens, and `uses` of all groups' `total`.

    Gives `log_odds`, `z`, and the term's `probability` in the group, shrunk towards that in all groups.
    """
    math: Any = (F.try_divide, F.log, F.sqrt) if isinstance(n, Column) else (np.divide, np.log, np.sqrt)
    divide, log, sqrt = math
    start = uses * (prior / total)
    inside, outside = n + start, uses - n + start
    odds = log(divide(inside, size + prior - inside) / divide(outside, total - size + prior - outside))
    return {
        "log_odds": odds,
        "z": odds / sqrt(1 / inside + 1 / outside),
        "probability": inside / (size + prior),
    }
