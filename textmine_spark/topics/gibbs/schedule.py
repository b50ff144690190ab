"""What each sweep does, and when to stop.

A fit has three phases. While it anneals, beta falls from a high value, so that topics form before they
harden. It then settles, at the true priors. The last sweeps are averaged into the estimate.
Everything here follows from the corpus's size and from integer sums, so every executor agrees.
"""

from dataclasses import dataclass, field

# From about 1.6 the counts swing. Even 1.1 costs 2% of perplexity once the priors are being refitted.
_EARLY_MOMENTUM, _LATE_MOMENTUM = 1.1, 0.5
MOST_SWEEPS = 1000

# A table that is stale for a whole sweep hurts small corpora, and refreshing it is cheap for them.
_REFRESHES, _SMALL_TOKENS = 8, 2_000_000
# Beta starts at a share of the table's mean count. Any higher, and it drowns the counts.
_HOT_SHARE = 0.3
# Where momentum also stirs the counts, a cooler start gives more coherent topics.
_HOTTEST_SMALL, _HOTTEST_LARGE = 0.5, 0.1
_MOST_ANNEALED = 100
# After a warm start, only the rarer words have yet to find their topics.
_MOST_ANNEALED_WARM = 30
_AVERAGED = 20
# Only for the time left, until the gains can be measured.
_USUAL_SETTLING = 120
# Converged: the fit to each token left out has gained less than this, in nats, over so many sweeps.
_LEAST_GAIN, _WINDOW = 0.002, 20
# The fit of a small corpus is too noisy for that test, but its sweeps cost little. More topics settle later.
_DRAWS_PER_TOPIC, _DRAWS = 10**7, (2 * 10**8, 10**9)


def is_small(tokens: int) -> bool:
    return tokens <= _SMALL_TOKENS


def refreshes_per_sweep(tokens: int) -> int:
    return _REFRESHES if is_small(tokens) else 1


@dataclass
class Schedule:
    tokens: int
    terms: int
    k: int
    iterations: int | None
    optimize_interval: int
    warm: bool = False
    # Each sweep's mean log-likelihood of a token left out.
    trace: list[float] = field(default_factory=list)
    converged: bool | None = None

    def __post_init__(self) -> None:
        self.sweeps = self.iterations or MOST_SWEEPS
        self._annealed = min(self.sweeps * 3 // 4, _MOST_ANNEALED_WARM if self.warm else _MOST_ANNEALED)
        hottest = _HOTTEST_SMALL if is_small(self.tokens) else _HOTTEST_LARGE
        self._hot = min(_HOT_SHARE * self.tokens / (self.terms * self.k), hottest)
        self._averaged = max(min(self.sweeps // 6, _AVERAGED), 1)
        draws = min(max(_DRAWS_PER_TOPIC * self.k, _DRAWS[0]), _DRAWS[1])
        self._least = min(max(draws // self.tokens, self._annealed + 2 * _WINDOW), MOST_SWEEPS)
        if not self.iterations:
            self.converged = False

    def beta(self, sweep: int, beta: float) -> float:
        if sweep >= self._annealed or beta >= self._hot:
            return beta
        return self._hot * (beta / self._hot) ** (sweep / self._annealed)

    def momentum(self, sweep: int) -> float:
        if is_small(self.tokens) or self.is_averaged(sweep):
            return 0
        return _EARLY_MOMENTUM if sweep < _MOST_ANNEALED and not self.warm else _LATE_MOMENTUM

    def is_averaged(self, sweep: int) -> bool:
        return sweep >= self.sweeps - self._averaged

    def refits_priors(self, sweep: int) -> bool:
        """Whether to refit after this sweep. Annealed counts would mislead."""
        interval = self.optimize_interval
        return interval > 0 and sweep + 1 >= self._annealed and (sweep + 1) % interval == 0

    def record(self, log_likelihood: float) -> None:
        self.trace.append(log_likelihood)
        done = len(self.trace)
        if self.converged is False and done + self._averaged >= self._least and self._gain() < _LEAST_GAIN:
            self.converged, self.sweeps = True, min(done + self._averaged, self.sweeps)

    def expected_sweeps(self) -> int:
        """For the time left. Gains shrink about as the square of the sweeps done."""
        if self.converged is not False:
            return self.sweeps
        done = len(self.trace)
        if done > self._annealed + 2 * _WINDOW:
            needed = done * max(self._gain() / _LEAST_GAIN, 1) ** 0.5
        else:
            needed = self._annealed + _USUAL_SETTLING
        return min(max(round(needed) + self._averaged, self._least), self.sweeps)

    def _gain(self) -> float:
        recent, earlier = self.trace[-_WINDOW:], self.trace[-2 * _WINDOW : -_WINDOW]
        return (sum(recent) - sum(earlier)) / _WINDOW if len(earlier) == _WINDOW else float("inf")
