"""One flushed JSON line a beat, on standard output."""

import json
import os

from dancebeat.core.timeline import Beat, Timeline
from dancebeat.outputs.output import Output


class LineOutput(Output):
    count = 0

    def send(self, beat: Beat, timeline: Timeline) -> None:
        self.count += 1
        line = {
            "time": round(beat.time - self.epoch, 5),
            "count": self.count,
            "bar": self.count_in_bar(beat.number, timeline),
            "bpm": round(beat.bpm, 2),
            "confidence": round(beat.confidence, 3),
            "state": timeline.state,
        }
        os.write(1, json.dumps(line).encode() + b"\n")
