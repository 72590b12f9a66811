"""How strongly a sound begins at each moment."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft

from dancebeat.editing.sound import Tape

RATE, HOP, WINDOW, BANDS = 22050, 128, 1024, 40
FRAMES_AT_ONCE, RISE_FRAMES = 4096, 2


def onset_strength(tape: Tape) -> np.ndarray:
    """Rises in magnitude, leaning to the bass. In decibels, an off-beat hi-hat would outweigh the kick."""
    parts: list[np.ndarray] = []
    taper, weights = np.hanning(WINDOW).astype(np.float32), np.arange(1, BANDS + 1) ** -0.1 / BANDS
    while not tape.ended:
        first = (len(parts) * FRAMES_AT_ONCE - RISE_FRAMES) * HOP - WINDOW // 2
        samples = tape.read(first, (FRAMES_AT_ONCE + RISE_FRAMES - 1) * HOP + WINDOW)[0]
        spectra = rfft(sliding_window_view(samples, WINDOW)[::HOP] * taper)
        bands = np.sqrt(np.square(np.abs(spectra)) @ _mel_bands())
        parts.append((bands[RISE_FRAMES:] - bands[:-RISE_FRAMES]).clip(0) @ weights)
    return np.concatenate(parts)[: (tape.first + tape.held.shape[1]) // HOP]


@cache
def _mel_bands() -> np.ndarray:
    """(frequencies, bands): triangles of equal area on Slaney's mel scale, which is linear up to 1 kHz."""
    hertz = np.fft.rfftfreq(WINDOW, 1 / RATE)
    mels = np.minimum(hertz, 1000) * 0.015 + np.log(np.maximum(hertz, 1000) / 1000) * 27 / np.log(6.4)
    corners = sliding_window_view(np.interp(np.linspace(0, mels[-1], BANDS + 2), mels, hertz), 3)
    return np.array([np.interp(hertz, at, [0, 2 / np.ptp(at), 0]) for at in corners], np.float32).T
