"""Optical flow, pooled around whoever moves."""

import cv2
import numpy as np

from dancebeat.core.grid import MAX_GAP_S
from dancebeat.core.motion_layout import COLUMNS, DIRECTIONS, MOTION_SIZE, ROWS, cells_of
from dancebeat.vision.attention import Attention
from dancebeat.vision.change import moving_cells
from dancebeat.vision.picture import Picture, bands_roll, shrink, split_light, without_bands
from dancebeat.vision.spots import Spots
from dancebeat.vision.stabilising import Parallax, follow_camera, landmarks

CELL = 16
WIDTH, HEIGHT = COLUMNS * CELL, ROWS * CELL
FLASH = 0.12  # a change of log brightness over most of the picture
MAX_SKIPPED = 2
LANDMARKS_S = 0.5  # finding them is dear, and they serve for a while
_HALF = np.repeat([0, DIRECTIONS], HEIGHT // 4)[:, None]


class MotionVision:
    name = "motion"

    def __init__(self) -> None:
        self.flow = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self.flow.setFinestScale(0)
        self.flow.setGradientDescentIterations(6)
        self.flow.setPatchStride(6)
        self.time = self.landmarks_time = -np.inf
        self.heat = self.landmarks = nothing = np.zeros((0, 0), np.float32)
        self.picture = Picture(nothing, nothing, nothing)
        self.box = np.array([0.0, 0.0, 1.0, 1.0])  # left, top, right, bottom, as shares of the picture
        self.activity = 0.0
        self.skipped, self.parallax, self.spots = 0, Parallax(), Spots()
        self.attention: Attention | None = None

    def choose(self, x: float | None) -> None:
        """Look only at the person at this share of the width, or at everybody."""
        self.attention, self.heat = None if x is None else Attention(x), 0 * self.heat

    def see(self, time: float, image: np.ndarray) -> np.ndarray | None:
        """The motion vector, or None where this frame tells nothing: the first, a flash, or a repeat."""
        return self.compare(time, split_light(shrink(image)))

    def compare(self, time: float, picture: Picture) -> np.ndarray | None:
        """The part of `see` that needs the frames before."""
        (grey_before, before, light_before), (grey, contrast, light) = self.picture, picture
        elapsed = time - self.time
        if before.shape != contrast.shape:
            self.heat, self.spots = np.zeros(np.array(contrast.shape) // 4, np.float32), Spots()
        elif (
            self.activity > 0.5
            and cv2.norm(before, contrast, cv2.NORM_L1) < self.activity * contrast.size / 8
        ):
            self.activity = 0  # converting the frame rate repeats frames; real stillness goes on longer
            return None
        self.picture, self.time = picture, time
        if before.shape != contrast.shape or not 0 < elapsed <= MAX_GAP_S:
            return None
        flash = 2 * np.count_nonzero(np.abs(np.log(light / light_before)) > FLASH) > light.size
        self.skipped = self.skipped + 1 if flash else 0
        if 0 < self.skipped <= MAX_SKIPPED:
            return None
        self.activity = cv2.norm(before, contrast, cv2.NORM_L1) / contrast.size
        if banded := bands_roll(before, contrast):
            before, contrast = without_bands(before), without_bands(contrast)
        if not 0 <= time - self.landmarks_time < LANDMARKS_S:
            self.landmarks, self.landmarks_time = landmarks(before), time
        followed = follow_camera(before, contrast, self.landmarks)
        before, shift = followed or (before, np.zeros(2))
        box_height = self.box[3] - self.box[1]
        moving = moving_cells(before, contrast, light, 0.6 if followed else 0.15, box_height)
        if not banded:  # bands would pass for spots
            moving = self.spots.without(moving, grey_before, grey, elapsed)
        if self.attention:
            moving = self.attention.narrow(moving, box_height, elapsed)
        self._follow(moving, elapsed)
        motion = self._pool(before, contrast, moving) if moving.any() else _STILL
        by_camera = self.parallax.explains(cells_of(motion), shift, elapsed)
        return _STILL if by_camera else motion / np.float32(elapsed)

    def _follow(self, moving: np.ndarray, elapsed: float) -> None:
        """Ease the box onto what has moved lately, and at once where little had moved before."""
        self.heat += (intake := min(elapsed / 1.2, 1)) * (moving - self.heat)
        if (heat := self.heat.sum()) < 0.05:
            return
        ease = max(min(elapsed / 0.4, 1), intake * moving.sum() / heat)
        edges = []
        for profile in (self.heat.sum(axis=0), self.heat.sum(axis=1)):
            total = profile.cumsum()
            low, high = (total.searchsorted(total[-1] * np.array([0.04, 0.97])) + 0.5) / len(profile)
            half = max(0.58 * (high - low), 0.07)
            edges.append(((low + high) / 2 - half, (low + high) / 2 + half))
        self.box += ease * (np.array(edges).T.ravel().clip(0, 1) - self.box)

    def _pool(self, before: np.ndarray, after: np.ndarray, moving: np.ndarray) -> np.ndarray:
        """Displacement in box heights."""
        left, top, right, bottom = map(round, (self.box * (moving.shape[::-1] * 2)).tolist())
        right, bottom = max(right, left + 1), max(bottom, top + 1)
        crops = [
            cv2.resize(p[4 * top : 4 * bottom, 4 * left : 4 * right], (WIDTH, HEIGHT))
            for p in (before, after)
        ]
        flow = self.flow.calc(*crops, None)[::2, ::2]
        weight = cv2.resize(moving[top:bottom, left:right], flow.shape[1::-1])
        x = flow[..., 0] * weight * np.float32((right - left) / (bottom - top) / WIDTH)
        y = flow[..., 1] * weight / HEIGHT
        speed, angle = cv2.cartToPolar(x, y)
        cells = cv2.resize(cv2.merge([x, y, speed]), (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
        direction = (angle * (DIRECTIONS / 2 / np.pi) + 0.5).astype(np.intp) % DIRECTIONS + _HALF
        directions = np.bincount(direction.ravel(), speed.ravel(), 2 * DIRECTIONS) * (8 / speed.size)
        return np.concatenate([cells.ravel(), directions], dtype=np.float32)


_STILL = np.zeros(MOTION_SIZE, np.float32)
