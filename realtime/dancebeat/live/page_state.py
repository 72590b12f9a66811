"""What the control page is shown: the show's state, and its picture."""

import cv2
import numpy as np

from dancebeat.core.actions import TEMPO_LIMITS
from dancebeat.drawing.overlay import draw_chosen, draw_observation
from dancebeat.live.set_up import SetUp
from dancebeat.live.show import Show
from dancebeat.options import WHOLE, Options
from dancebeat.tracking.steering import Held, Manual

PICTURE_SIDE = 640


def corrections(show: Show) -> list[str]:
    """Everything of the operator's that is in force."""
    steering, options, observer = show.tracker.steering, show.tracker.options, show.observer
    octave = steering.octave
    in_force = {
        "Muted": show.timeline.muted,
        "Held": isinstance(steering.mode, Held),
        "Your tempo": isinstance(steering.mode, Manual),
        f"Tempo \N{MULTIPLICATION SIGN}{octave:g}"
        if octave > 1
        else f"Tempo \N{DIVISION SIGN}{1 / octave:g}": octave != 1 and not isinstance(steering.mode, Manual),
        "Tapped beat": steering.shift is not None,
        f"Nudged {options.offset:+.0f} ms": options.offset,
        "{:g}-{:g} BPM".format(*options.bpm): options.bpm != Options.bpm,
        "Region": observer and tuple(observer.region) != WHOLE,
        "One dancer": observer and observer.follows_one,
    }
    return [name for name, applies in in_force.items() if applies]


def state_of(show: Show, set_up: SetUp) -> dict[str, object]:
    timeline, options, observer, now = show.timeline, show.tracker.options, show.observer, show.now()
    movement, has_tempo = timeline.movement, show.tracker.steering.has_tempo
    return {
        "state": show.state,
        "problem": set_up.news or show.problem,
        "corrections": corrections(show),
        "playing": timeline.plays_at(now),
        "locked": timeline.locked,
        "bpm": timeline.bpm,
        "beat": timeline.beat_at(now) - timeline.downbeat,
        "span": [
            min(max(edge - timeline.downbeat, -1e9), 1e9) for edge in (timeline.first_beat, timeline.end_beat)
        ],
        "beatsPerBar": options.beats_per_bar,
        "confidence": timeline.confidence,
        "counted": timeline.counted,
        "countIn": options.count_in,
        "pressed": {
            "mute": timeline.muted,
            "hold": isinstance(show.tracker.steering.mode, Held),
            "lead": timeline.led,
        },
        "possible": {
            "hold": has_tempo,
            "half": has_tempo and timeline.bpm / 2 >= TEMPO_LIMITS[0],
            "double": has_tempo and timeline.bpm * 2 <= TEMPO_LIMITS[1],
        },
        "fields": {
            "typed": round(timeline.bpm, 1) if timeline.state == "manual" else "",
            "low": options.bpm[0],
            "high": options.bpm[1],
            "latency": options.latency,
            "threshold": options.min_confidence,
        },
        "energy": movement.energy,
        "position": (movement.x, movement.y),
        "accent": movement.accent and (now - movement.accent.time, movement.accent.strength),
        "region": observer.region if observer else options.region,
        "vision": observer.name if observer else "replay",
        "hasPose": bool(not observer or observer.pose),
        "camera": set_up.camera.label,
        "fps": show.fps,
        "outputs": [
            {"label": spec.label, "kind": spec.kind, "text": spec.text, "name": name, "status": status}
            for spec, name, status in show.clock.statuses
        ],
    }


def picture_of(show: Show) -> bytes:
    frame, seen = show.frame, show.seen
    size = np.array(frame.image.shape[1::-1] if frame else show.timeline.movement.size)
    scale = PICTURE_SIDE / size.max()
    width, height = np.ceil(size * scale).astype(int)
    image = cv2.resize(frame.image, (width, height)) if frame else np.zeros((height, width, 3), np.uint8)
    draw_observation(image, seen, scale)
    if show.observer and show.observer.follows_one:
        draw_chosen(image, seen, scale)
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 72])[1].tobytes()
