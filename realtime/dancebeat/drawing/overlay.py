"""Draw what the tracker sees over a picture."""

import cv2
import numpy as np

from dancebeat.core.frames import Observation
from dancebeat.core.motion_layout import COLUMNS, ROWS
from dancebeat.core.skeleton import BONES, clean_keypoints

MINT, AMBER = (170, 235, 80), (60, 180, 255)  # BGR


def _draw_skeleton(image: np.ndarray, keypoints: np.ndarray, scale: float) -> None:
    width = max(1, round(max(image.shape) / 320))
    points = (keypoints[:, :2] * scale).astype(int).tolist()
    for start, end in BONES:
        if keypoints[start, 2] > 0 and keypoints[end, 2] > 0:
            cv2.line(image, points[start], points[end], MINT, width, cv2.LINE_AA)


def _draw_motion(image: np.ndarray, box: np.ndarray, motion: np.ndarray) -> None:
    """The box that follows the movers, with an arrow for each cell's flow."""
    width = max(1, round(max(image.shape) / 500))
    low, high = box.reshape(2, 2) * image.shape[1::-1]
    cv2.rectangle(image, low.astype(int), high.astype(int), AMBER, width, cv2.LINE_AA)
    cells = motion[: ROWS * COLUMNS * 3].reshape(ROWS, COLUMNS, 3)
    for row, column in np.argwhere(cells[..., 2] > 0.02):
        centre = low + (high - low) * (np.array([column, row]) + 0.5) / (COLUMNS, ROWS)
        tip = centre + np.tanh(3 * cells[row, column, :2]) * (high - low)[1] / ROWS
        cv2.arrowedLine(image, centre.astype(int), tip.astype(int), AMBER, width, cv2.LINE_AA, tipLength=0.3)


def draw_chosen(image: np.ndarray, observation: Observation, scale: float) -> None:
    """Mark the one person who is being followed."""
    size, joints = np.array(image.shape[1::-1]), observation.keypoints
    if observation.box is not None:
        corners = observation.box.reshape(2, 2) * size
    elif joints is not None and joints[:, 2].any():
        corners = joints[joints[:, 2] > 0, :2] * scale
    else:
        return
    tip = np.array([(corners[:, 0].min() + corners[:, 0].max()) / 2, max(corners[:, 1].min() - 4, 26)])
    arrow = tip + np.array([(0, 0), (-14, -22), (14, -22)])
    cv2.fillConvexPoly(image, arrow.astype(np.int32), MINT, cv2.LINE_AA)


def draw_observation(image: np.ndarray, observation: Observation, scale: float = 1) -> None:
    """`scale` is the size of `image` against the picture that was observed."""
    if observation.keypoints is not None and observation.keypoints[:, 2].any():
        _draw_skeleton(image, clean_keypoints(observation.keypoints), scale)
    elif observation.box is not None and observation.motion is not None:
        _draw_motion(image, observation.box, observation.motion)
