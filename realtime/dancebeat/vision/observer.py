"""Frames in, observations out: chooses the back ends and shares the frames among them."""

import logging
import math
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import starmap
from typing import NamedTuple

import cv2
import numpy as np

from dancebeat.core.actions import Action
from dancebeat.core.frames import Frame, Observation
from dancebeat.core.grid import FRAME_GAP_S
from dancebeat.options import WHOLE, Options
from dancebeat.system.notices import say_once
from dancebeat.system.threads import prefetch, prefetch_in_batches
from dancebeat.vision.motion import MotionVision
from dancebeat.vision.movenet import MoveNet, download_movenet, stored_movenet
from dancebeat.vision.openpose import OpenPose
from dancebeat.vision.picture import Picture, shrink, split_light

FUSED_POSE_GAP_S = 1 / 11  # beside motion, pose is worth its cost on only some frames
HOW_TO_ADD_POSE = (
    "Tracking motion alone. To add pose, run `dancebeat doctor --get-pose` once, or give --pose-model."
)


def _open_pose(options: Options, threads: int) -> MoveNet | OpenPose | None:
    if options.vision == "motion":
        return None
    if options.vision == "auto" and not (options.openpose_models or options.pose_model or stored_movenet()):
        say_once(HOW_TO_ADD_POSE, logging.INFO)
        return None
    if options.vision == "openpose" or (options.vision == "auto" and options.openpose_models):
        return OpenPose(options.openpose_models, options.openpose_pose)
    return MoveNet(options.pose_model or stored_movenet() or download_movenet(), options.device, threads)


class _Prepared(NamedTuple):
    """What can be made of a frame with no regard to the others."""

    seen: Observation
    picture: Picture | None = None  # for motion
    image: np.ndarray | None = None  # if pose is due


class Observer:
    def __init__(self, options: Options, every_frame: bool = False, pose_threads: int = 1) -> None:
        """A show keeps pose to one thread, so that the beat clock always finds a core."""
        cv2.setNumThreads(0)  # the pictures are small, and OpenCV's pool spins between frames
        self.region, self.frame_gap = options.region, 0 if every_frame else FRAME_GAP_S
        self.pose = _open_pose(options, pose_threads)
        self.motion = MotionVision() if options.vision in ("auto", "motion") else None
        self.name = " and ".join(part.name for part in (self.pose, self.motion) if part)
        self.frame_time = self.pose_time = -math.inf
        self.chosen: tuple[float, ...] = ()  # where pose should look next
        self.follows_one = False
        self.pose_thread = ThreadPoolExecutor(1)
        self.posing: Future[Observation] | None = None

    def see(self, frame: Frame) -> Iterator[Observation]:
        """For live use. Motion never waits for pose, which comes when ready, with its own frame's time."""
        if not (self.pose and self.motion):
            yield self._add_pose(*self._add_motion(self._prepare(frame)))
            return
        finished, self.posing = (
            (self.posing, None) if self.posing and self.posing.done() else (None, self.posing)
        )
        observation, image = self._add_motion(self._prepare(frame, pose_is_free=not self.posing))
        if image is not None:
            self.posing = self.pose_thread.submit(self._add_pose, Observation(frame.time), image.copy())
        yield observation
        if finished:
            yield finished.result()

    def watch(self, frames: Iterable[Frame]) -> Iterator[Observation]:
        """For files: one observation a frame, with decoding and motion running ahead of pose."""
        prepared = map(self._prepare, frames)
        if not self.pose:
            return (self._add_motion(each)[0] for each in prefetch_in_batches(prepared, 16))
        moved = prefetch(map(self._add_motion, prefetch(prepared)), depth=8)
        return prefetch(starmap(self._add_pose, moved), depth=32)

    def act(self, action: Action) -> None:
        if action.name == "region":
            self.region = action.values  # type: ignore[assignment]
            self.motion, self.follows_one = self.motion and MotionVision(), False
        elif action.name == "dancer":
            self.chosen, self.follows_one = action.values, bool(action.values)
            if self.motion:
                self.motion.choose(
                    (self.chosen[0] - self.region[0]) / self.region[2] if self.chosen else None
                )

    def close(self) -> None:
        if self.pose:
            self.pose.close()
        self.pose_thread.shutdown()

    def _crop(self, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The region, and its corner in pixels."""
        if self.region == WHOLE:
            return image, np.zeros(2, int)
        size = np.array(image.shape[1::-1])
        corner = np.minimum(size * self.region[:2], size - 1).astype(int)
        right, bottom = corner + np.ceil(size * self.region[2:]).astype(int)
        return image[corner[1] : bottom, corner[0] : right], corner

    def _prepare(self, frame: Frame, pose_is_free: bool = True) -> _Prepared:
        prepared = _Prepared(Observation(time := frame.time))
        if 0 <= time - self.frame_time < self.frame_gap:
            return prepared
        self.frame_time = time
        if self.motion:
            picture = frame.grey_or_image
            seen = Observation(time, size=(picture.shape[1], picture.shape[0]))
            prepared = _Prepared(seen, split_light(shrink(self._crop(picture)[0])))
        if not (self.pose and pose_is_free) or (
            self.motion and 0 <= time - self.pose_time < FUSED_POSE_GAP_S
        ):
            return prepared
        self.pose_time = time
        return prepared._replace(image=frame.image)

    def _add_motion(self, prepared: _Prepared) -> tuple[Observation, np.ndarray | None]:
        seen, picture, image = prepared
        if not (self.motion and picture):
            return seen, image
        motion = self.motion.compare(seen.time, picture)
        box = self.motion.box * (self.region[2:] * 2) + self.region[:2] * 2
        return seen._replace(motion=motion, box=box), image

    def _add_pose(self, observation: Observation, image: np.ndarray | None) -> Observation:
        if image is None or not self.pose:
            return observation
        part, corner = self._crop(image)
        if self.chosen:
            self.pose.choose(*(np.multiply(self.chosen, image.shape[1::-1]) - corner))
            self.chosen = ()
        keypoints = self.pose.see(part).copy()
        keypoints[keypoints[:, 2] > 0, :2] += corner
        self._keep_pose_with_motion(keypoints, corner[0], part.shape[1])
        return observation._replace(keypoints=keypoints, size=(image.shape[1], image.shape[0]))

    def _keep_pose_with_motion(self, keypoints: np.ndarray, left: int, width: int) -> None:
        """Pose that has lost the chosen person is blanked, and sent back to where motion has them."""
        if not (self.motion and (attention := self.motion.attention)):
            return
        across = (keypoints[keypoints[:, 2] > 0, 0] - left) / width
        if not len(across) or abs(np.median(across) - attention.x) > attention.half_width:
            keypoints[:] = 0
            centre = np.array([attention.x, self.motion.box[1::2].mean()])
            self.chosen = tuple(centre * self.region[2:] + self.region[:2])
