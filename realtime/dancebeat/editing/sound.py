"""Sound as a stream of blocks, (channels, samples) in float32, on the container's timeline."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import av
import numpy as np

from dancebeat.errors import DancebeatError, reading
from dancebeat.sources.video import open_media, sound_tracks, start_of

RATE = 44100
MAX_SLIP_S = 0.03  # timestamps that are further off than this mean a gap or an overlap
MAX_GAP_S = 600


def has_sound(path: Path) -> bool:
    if path.is_dir():
        return False
    with reading(path, "media"), open_media(path) as container:
        return bool(container.streams.audio)


def sound_blocks(
    path: Path, start: float = 0, rate: int = RATE, layout: str = "stereo"
) -> Iterator[np.ndarray]:
    """From `start` seconds on, with silence wherever the track has not begun or has a gap."""
    if not has_sound(path):
        raise DancebeatError(f"{path} has no sound track.")
    with reading(path, "sound"), open_media(path) as container:
        due, slip = round(start * rate), 0
        for frame in _resampled(container, rate, layout):
            block = frame.to_ndarray()
            late = (
                0 if frame.time is None or (slip and _is_bare(container)) else round(frame.time * rate) - due
            )
            if late > MAX_GAP_S * rate:
                raise ValueError(f"its sound has a gap of more than {MAX_GAP_S} s")
            if abs(late) > slip:
                for done in range(0, late, rate):
                    yield np.zeros((len(block), min(rate, late - done)), np.float32)
                block, due = block[:, max(-late, 0) :], due + max(late, 0)
            if block.size:
                yield block
                due, slip = due + block.shape[1], round(MAX_SLIP_S * rate)


def _is_bare(container: av.container.InputContainer) -> bool:
    """Its frames just follow one another, and FFmpeg's times for them go wrong where files were joined."""
    return container.format.name in ("mp3", "aac")


def _resampled(container: av.container.InputContainer, rate: int, layout: str) -> Iterator[av.AudioFrame]:
    """Songs that were joined may differ in their rate and channels."""
    for _, frames in groupby(_decoded(container), lambda f: (f.sample_rate, f.layout.name, f.format.name)):
        resampler = av.AudioResampler("fltp", layout, rate)
        yield from (resampled for frame in frames for resampled in resampler.resample(frame))


def _decoded(container: av.container.InputContainer) -> Iterator[av.AudioFrame]:
    for packet in container.demux(sound_tracks(container)[0]):
        with suppress(av.InvalidDataError):  # padding, or the tag between two joined files
            yield from packet.decode()


def sound_end(path: Path, wanted: float) -> float:
    """When the sound ends, or `wanted` if it lasts until then. The header of a joined file does not know."""
    end = start_of(path, "audio")
    for block in sound_blocks(path, end, rate := 8000, "mono"):
        if (end := end + block.shape[1] / rate) >= wanted:
            return wanted
    return end


class Tape:
    """Reads any stretch of a stream of blocks, as long as reading moves forward. Outside it is silence."""

    def __init__(self, blocks: Iterable[np.ndarray], channels: int = 2) -> None:
        self.blocks = iter(blocks)
        self.held = np.zeros((channels, 0), np.float32)
        self.first = 0  # index of the first sample held
        self.ended = False

    def read(self, start: int, length: int) -> np.ndarray:
        while True:
            spent = min(max(start - RATE // 4 - self.first, 0), self.held.shape[1])
            self.held, self.first = self.held[:, spent:], self.first + spent
            if self.ended or self.first + self.held.shape[1] >= start + length:
                break
            block = next(self.blocks, None)
            self.ended = block is None
            self.held = self.held if block is None else np.concatenate([self.held, block], axis=1)
        samples = np.zeros((len(self.held), length), np.float32)
        silence = min(max(self.first - start, 0), length)
        part = self.held[:, max(start - self.first, 0) :][:, : length - silence]
        samples[:, silence : silence + part.shape[1]] = part
        return samples


def with_clicks(blocks: Iterable[np.ndarray], times: np.ndarray) -> Iterator[np.ndarray]:
    """Endless: the sound, softer, and a click at each of the times."""
    ring = np.arange(RATE // 25) / RATE
    click = 0.45 * np.sin(2 * np.pi * 1500 * ring) * np.exp(-ring / 0.008)
    tape, onsets, start, length = Tape(blocks), np.rint(times * RATE).astype(int), 0, 4096
    while True:
        block = 0.55 * tape.read(start, length)
        for onset in onsets[slice(*onsets.searchsorted([start - len(click), start + length]))] - start:
            part = click[max(-onset, 0) : length - onset]
            block[:, max(onset, 0) :][:, : len(part)] += part
        yield block
        start += length
