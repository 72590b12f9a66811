"""Change a running show's camera, outputs and vision, as the page asks."""

import threading
import time
from dataclasses import replace
from functools import partial

from dancebeat.core.actions import Action
from dancebeat.errors import DancebeatError
from dancebeat.live.latency import camera_latency_ms
from dancebeat.live.show import Show
from dancebeat.options import WHOLE, Options, Unchosen
from dancebeat.outputs.profile import load_profile, shipped_profiles
from dancebeat.outputs.registry import OPTIONS
from dancebeat.outputs.spec import OutputSpec, parse_address, parse_output, side_by_side
from dancebeat.sources.capture import CameraSettings
from dancebeat.sources.devices import lasting_name, list_cameras
from dancebeat.sources.feeds import CameraFeed, NoFeed
from dancebeat.vision.movenet import download_movenet, stored_movenet
from dancebeat.vision.observer import Observer

MAX_OUTPUTS, NEWS_S = 16, 8.0


class SetUp:
    """A `remote` browser may choose only among what this machine offers."""

    def __init__(self, show: Show, camera: CameraSettings, options: Options) -> None:
        self.show, self.camera, self.options = show, camera, options  # as the user gave them
        self.changed: set[str] = set()
        self._news = "", 0.0

    @property
    def news(self) -> str:
        """Of work that goes on after its request."""
        text, until = self._news
        return text if time.perf_counter() < until else ""

    @news.setter
    def news(self, text: str) -> None:
        self._news = text, time.perf_counter() + NEWS_S

    @property
    def outputs(self) -> list[OutputSpec]:
        return [spec for spec in self.show.clock.specs if spec.kind != "lines"]

    def cameras(self) -> dict[str, str]:
        """Each one's name for the user, by what --camera takes."""
        found = list_cameras()
        return {lasting_name(index, found): f"{index}: {device.name}" for index, device in found.items()}

    def choose_camera(self, camera: str, remote: bool) -> None:
        if not camera or (remote and camera not in self.cameras()):
            raise DancebeatError(
                "Choose one of the listed cameras. An address can be given only on the host."
            )
        self.show.soon(partial(self._switch_camera, replace(self.camera, camera=camera)))

    def _switch_camera(self, camera: CameraSettings) -> None:
        show, old = self.show, self.show.feed
        try:
            latency = camera_latency_ms(camera) if isinstance(self.options.latency, Unchosen) else None
            if show.observer is None or not isinstance(old, CameraFeed):
                self._see_with(Observer(self.options))
            if isinstance(old, CameraFeed) and old.camera.settings == camera:
                show.feed = NoFeed(old.epoch)
                old.close()  # a camera cannot be opened twice
            show.feed = CameraFeed(camera, old.epoch)
        except DancebeatError as error:
            self.news = str(error)
            return
        threading.Thread(target=old.close).start()
        if self.camera.camera:
            show.track(Action(show.now(), "region", WHOLE))
        if latency is not None and "latency" not in show.used:
            show.track(Action(show.now(), "latency", (latency,)))
        self.camera, self.news = camera, ""
        self.changed.add("camera")

    def get_pose(self) -> None:
        self.news = "Fetching the pose model."
        threading.Thread(target=self._fetch_pose, daemon=True).start()

    def _fetch_pose(self) -> None:
        try:
            model = stored_movenet() or download_movenet()
            observer = Observer(replace(self.options, vision="auto", pose_model=model))
        except DancebeatError as error:
            self.news = str(error)
            return
        self.options, self.news = replace(self.options, vision="auto"), ""
        self.changed.add("vision")
        self.show.soon(partial(self._see_with, observer))

    def _see_with(self, observer: Observer) -> None:
        if old := self.show.observer:
            observer.region = old.region
            threading.Thread(target=old.close).start()
        self.show.observer = observer

    def set_output(self, old: str, kind: str, text: str, remote: bool) -> None:
        """Outputs go by their `label`. With no `old`, one is added; with no `kind`, one is removed."""
        specs = self.outputs
        place = specs.index(self._find(old)) if old else len(specs)
        if kind and kind not in OPTIONS:
            raise DancebeatError(f"Choose an output from {', '.join(OPTIONS)}.")
        new = [parse_output(kind, text)] if kind else []
        for spec in new:
            self._check(spec, remote)
        specs[place : place + 1] = new
        names, single = (
            [spec.kind for spec in specs],
            [name for name in OPTIONS if not OPTIONS[name].repeatable],
        )
        if len({spec.label for spec in specs}) < len(specs) or any(names.count(name) > 1 for name in single):
            raise DancebeatError("That output is there already. Edit it.")
        if len(specs) > MAX_OUTPUTS:
            raise DancebeatError(f"A show has at most {MAX_OUTPUTS} outputs.")
        piped = [spec for spec in self.show.clock.specs if spec.kind == "lines"]
        self.show.clock.set_outputs(side_by_side(specs + piped, int(self.options.beats_per_bar)))
        self.changed.add("outputs")

    def _check(self, spec: OutputSpec, remote: bool) -> None:
        profile, _, address = spec.target.rpartition("@")
        if spec.kind in ("osc", "ableton"):
            known = {
                "",
                *shipped_profiles(),
                *(other.target.rpartition("@")[0].lower() for other in self.outputs),
            }
            if remote and profile.lower() not in known:
                raise DancebeatError(
                    "A profile file can be named only on the host. Choose a shipped profile."
                )
            parse_address(address, load_profile(profile or "default").port)

    def test_output(self, label: str) -> None:
        self.show.clock.test(self._find(label))

    def _find(self, label: str) -> OutputSpec:
        if found := next((spec for spec in self.outputs if spec.label == label), None):
            return found
        raise DancebeatError("That output is no longer there.")
