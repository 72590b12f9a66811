"""One step from evidence to pulse, confidence and state. Live and offline tracking both take it."""

from dancebeat.core.grid import RATE
from dancebeat.core.timeline import PLAYING, State
from dancebeat.options import Options
from dancebeat.tracking.belief import Belief, Outlook, Peak, find_peak
from dancebeat.tracking.confidence import confidence, signs
from dancebeat.tracking.dancing import DancingGate
from dancebeat.tracking.evidence import NOBODY, Evidence
from dancebeat.tracking.evidence_stream import leading_kind, leading_vote
from dancebeat.tracking.flywheel import Flywheel
from dancebeat.tracking.model import Model


class Decoder:
    def __init__(self, models: dict[str, Model], options: Options) -> None:
        self.models, self.gate, self.vote = models, DancingGate(), NOBODY
        self.heard: set[str] = set()
        self.belief, self.wheel = Belief(models["pose"].tuning, options.bpm), Flywheel()
        self.peak: Peak | None = None
        self.phasors = self.belief.outlook().phasors
        self.signs: tuple[float, ...] = ()
        self.state: State = "idle"
        self.confidence = self.coasted_beats = 0.0
        self.step_number = -1

    @property
    def streams(self) -> str:
        return "+".join(sorted(self.heard))

    @property
    def playing(self) -> bool:
        return self.state in PLAYING

    @property
    def likeliest_bpm(self) -> float:
        return self.peak.bpm if self.peak and self.state != "idle" else 0.0

    @property
    def phasor(self) -> complex:
        return self.phasor_at(self.peak.place) if self.peak else 0j

    def phasor_at(self, place: int) -> complex:
        """Of both streams together, at one of FINE_TEMPI."""
        leading, second = self.phasors[:, place].tolist()
        return leading + self.belief.tuning.second_phase_share * second

    def coasting_successor(self, options: Options) -> Decoder:
        """One that believes nothing yet, but keeps the beat going meanwhile."""
        fresh = Decoder(self.models, options)
        fresh.wheel, fresh.gate, fresh.state = (
            self.wheel,
            self.gate,
            "coasting" if self.playing else self.state,
        )
        return fresh

    def step(
        self,
        evidence: list[Evidence],
        options: Options,
        future: Outlook | None = None,
        dancing: bool | None = None,
    ) -> None:
        """`evidence` is all that has come since the last step. Offline, the other two look ahead."""
        self.step_number += 1
        self.heard.update(found.stream for found in evidence)
        leading = leading_kind(self.heard)
        tuning = self.belief.tuning = self.models[leading].tuning
        self.belief.advance()
        self.wheel.advance()
        for found in evidence:
            self.belief.absorb(found, self.step_number - found.step)
        self.vote = leading_vote(evidence, leading, self.vote)
        updated = self.belief.weigh_tempo()
        tempi, self.phasors = self.belief.outlook(future)
        if updated or not self.peak:
            favourite = self.peak.place if self.peak and self.playing else None
            self.peak = peak = find_peak(tempi, favourite, tuning.loyalty)
            support, coherence = self.belief.support[peak.place], abs(self.phasors[:, peak.place])
            self.signs = signs(peak.mass, support, coherence, tuning)
            fitted = tuning.confidence if future is None else tuning.offline_confidence
            self.confidence = confidence(fitted.get(self.streams, tuning.usual_confidence), self.signs)
        was_playing = self.playing
        if dancing is None:
            dancing = self.gate.step(self.vote, tuning, abs(self.phasors[0, self.peak.place]))
        self._decide(dancing, options)
        if self.state == "locked":
            self.wheel.follow(self.peak.bpm, self.phasor, tuning, afresh=not was_playing)

    def _decide(self, dancing: bool, options: Options) -> None:
        if self.confidence >= options.min_confidence and (dancing or not options.min_confidence):
            self.state, self.coasted_beats = "locked", 0.0
        elif dancing and self.playing and self.coasted_beats < options.coast * options.beats_per_bar:
            self.state = "coasting"
            self.coasted_beats += self.wheel.bpm / 60 / RATE
        else:
            self.state = "searching" if dancing else "idle"
