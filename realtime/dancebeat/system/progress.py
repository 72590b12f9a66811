"""Progress bars: on a terminal only, and not from the workers of a batch."""

from collections.abc import Iterable, Iterator
from multiprocessing import parent_process

from tqdm import tqdm

from dancebeat.core.frames import Frame, Observation


def timed[Timed: Frame | Observation](
    items: Iterable[Timed], label: str, seconds: float | None
) -> Iterator[Timed]:
    with tqdm(
        desc=label,
        total=seconds and round(seconds),
        unit="s",
        disable=True if parent_process() else None,
        leave=False,
    ) as bar:
        start = None
        for item in items:
            start = item.time if start is None else start
            bar.update(max(int(item.time - start) - bar.n, 0))
            yield item
