"""A few threads for kernels, which release the GIL."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import Self


class Threads:
    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(max(count - 1, 1), "textmine")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown()

    def share[Item, Result](
        self, work: Callable[[Iterable[Item]], Result], items: list[Item]
    ) -> list[Result]:
        """Call `work` once on each thread, the caller's too. They draw from `items` until none is left."""
        workers = min(self.count, len(items))
        if workers <= 1:
            return [work(items)]
        queue: SimpleQueue[Item | None] = SimpleQueue()
        for item in [*items, *[None] * workers]:
            queue.put(item)
        others = [self._pool.submit(work, iter(queue.get, None)) for _ in range(workers - 1)]
        return [work(iter(queue.get, None)), *(other.result() for other in others)]
