"""Follow a dancer's beat with a camera."""

import os
from typing import Any

from dancebeat.core.movement import Accent, Movement
from dancebeat.core.timeline import Beat, Timeline
from dancebeat.errors import DancebeatError
from dancebeat.options import Options

__all__ = ["Accent", "Beat", "DancebeatError", "Movement", "Options", "Timeline", "Tracker", "track"]

# ONNX Runtime reports to its makers unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> Any:
    # Loaded on demand: --help and the clock process must not pay for NumPy, OpenCV and ONNX Runtime.
    if name in ("Tracker", "track"):
        from dancebeat import api

        return getattr(api, name)
    raise AttributeError(name)
