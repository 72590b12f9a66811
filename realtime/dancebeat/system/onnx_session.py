"""ONNX Runtime sessions."""

from pathlib import Path

import onnxruntime

from dancebeat.errors import DancebeatError, reading

CUDA, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"


def open_session(path: Path, device: str = "cpu") -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a pool gains little on models this small, and spins between frames
    options.log_severity_level = 4
    use_cuda = device != "cpu" and CUDA in onnxruntime.get_available_providers()
    if use_cuda:
        onnxruntime.preload_dlls()  # finds CUDA and cuDNN where pip put them
    with reading(path, "an ONNX model"):
        session = onnxruntime.InferenceSession(path.read_bytes(), options, [CUDA, CPU] if use_cuda else [CPU])
    if device == "cuda" and CUDA not in session.get_providers():
        raise DancebeatError("CUDA is not available. Install onnxruntime-gpu in place of onnxruntime.")
    return session
