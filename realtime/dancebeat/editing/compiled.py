"""librosa compiles itself on first use. Two processes that do so at once ruin its cache for good."""

from collections.abc import Iterator
from contextlib import contextmanager

from platformdirs import user_cache_path

from dancebeat.errors import needs_extra


@contextmanager
def using_librosa() -> Iterator[None]:
    with needs_extra("edit"):
        from filelock import FileLock

        with FileLock(user_cache_path("dancebeat", ensure_exists=True) / "librosa.lock"):
            yield
