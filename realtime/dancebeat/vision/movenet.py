"""MoveNet SinglePose on ONNX Runtime, with a crop that follows one dancer."""

import logging
from pathlib import Path

import cv2
import numpy as np

from dancebeat.core.skeleton import JOINTS
from dancebeat.errors import DancebeatError, one_line
from dancebeat.system.onnx_session import open_session

HUB_FILE = {
    "repo_id": "Xenova/movenet-singlepose-lightning",
    "filename": "onnx/model.onnx",
    "revision": "ed0f314bb7356fd1dbf1e4f52c2d40791bf6534f",
}
HUB_TIMEOUT_S = 4
SEEN, PERSON = 0.2, 0.3  # scores: of one joint, and the mean of the best nine
PATIENCE = 5  # frames without a person before the search starts again
# Centre x, centre y and side, as shares of the picture (the side, of its longer one). A distant dancer is
# a few pixels tall in the whole picture, so the search goes on through closer crops.
SEARCH = [(0.5, 0.5, 1.0), (0.5, 0.5, 0.55), (0.27, 0.5, 0.55), (0.73, 0.5, 0.55), (0.5, 0.5, 1.0)]
SEARCH += [(x, y, 0.33) for y in (0.55, 0.3, 0.75) for x in (0.5, 0.32, 0.68, 0.15, 0.85)]
_TYPES = {"tensor(int32)": np.int32, "tensor(float)": np.float32, "tensor(uint8)": np.uint8}


def stored_movenet() -> Path | None:
    """The copy from an earlier download. This never touches the network."""
    from huggingface_hub.constants import HF_HUB_CACHE  # the rest of it is slow to load

    repo, name, revision = HUB_FILE.values()
    path = Path(HF_HUB_CACHE, f"models--{repo.replace('/', '--')}", "snapshots", revision, name)
    return path if path.is_file() else None


def download_movenet() -> Path:
    import huggingface_hub as hub

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    repo, name, revision = HUB_FILE.values()
    try:
        # The download retries for a long time. This one request gives up quickly.
        hub.get_hf_file_metadata(hub.hf_hub_url(repo, name, revision=revision), timeout=HUB_TIMEOUT_S)
        return Path(hub.hf_hub_download(repo, name, revision=revision))
    except Exception as error:
        cause = one_line(error)[:100]
        raise DancebeatError(
            f"Cannot download MoveNet from Hugging Face ({cause}). Use --pose-model FILE or --vision motion."
        ) from error


class MoveNet:
    problem = ""

    def __init__(self, path: Path, device: str, threads: int = 1) -> None:
        self.session = open_session(path, device, threads)
        self.input, output = self.session.get_inputs()[0], self.session.get_outputs()[0]
        if len(self.input.shape) != 4 or self.input.type not in _TYPES or output.shape[-2:] != [JOINTS, 3]:
            raise DancebeatError(f"{path} is not a MoveNet SinglePose model. Give one with --pose-model.")
        self.size = self.input.shape[1] if isinstance(self.input.shape[1], int) else 192
        self.name = f"MoveNet on {self.session.get_providers()[0]}"
        self.crop = np.zeros(3)  # centre x, centre y and side, in pixels
        self.misses, self.side = PATIENCE, 0.0  # `side` suits a person of whom nothing is known

    def choose(self, x: float, y: float) -> None:
        self.crop, self.misses = np.array([x, y, 0.8 * self.crop[2] if self.misses < 2 else self.side]), 0

    def see(self, image: np.ndarray) -> np.ndarray:
        height, width = image.shape[:2]
        self.side = 0.8 * height
        searching = self.misses >= PATIENCE or not self.crop[2]
        if searching:
            self.crop = np.multiply(
                SEARCH[(self.misses - PATIENCE) % len(SEARCH)], (width, height, max(width, height))
            )
        keypoints = self._infer(image)
        if np.sort(keypoints[:, 2])[-9:].mean() < PERSON:
            self.misses += 1
            self.crop[2] *= 1.1
            return np.zeros_like(keypoints)
        self.misses = 0
        inside = ((keypoints[:, :2] >= 0) & (keypoints[:, :2] < (width, height))).all(axis=1)
        keypoints[(keypoints[:, 2] < SEEN) | ~inside] = 0
        seen = keypoints[keypoints[:, 2] > 0, :2]
        if len(seen) > 2:
            low, high = seen.min(axis=0), seen.max(axis=0)
            side = np.clip(
                (high - low).max() * (1.45 if len(seen) > 12 else 1.8), height / 6, 1.2 * max(width, height)
            )
            # Grow fast and shrink slowly: a limb outside the crop cannot ask for a larger one.
            ease = 1 if searching else np.array([0.5, 0.5, 0.5 if side > self.crop[2] else 0.1])
            self.crop += ease * (np.append((low + high) / 2, side) - self.crop)
        return keypoints

    def _infer(self, image: np.ndarray) -> np.ndarray:
        side = self.crop[2]
        left, top = self.crop[:2] - side / 2
        to_image = np.array([[side / self.size, 0, left], [0, side / self.size, top]])
        square = cv2.warpAffine(
            image, to_image, (self.size,) * 2, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
        pixels = cv2.cvtColor(square, cv2.COLOR_BGR2RGB).astype(_TYPES[self.input.type])
        y, x, score = self.session.run(None, {self.input.name: pixels[None]})[0].reshape(JOINTS, 3).T
        return np.stack([left + x * side, top + y * side, score], axis=1).astype(np.float32)

    def close(self) -> None:
        pass
