"""ONNX Runtime sessions."""

import sys
from contextlib import redirect_stdout
from pathlib import Path

import onnxruntime

from dancebeat.errors import DancebeatError, reading

CUDA, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
ACCELERATORS = (CUDA, "CoreMLExecutionProvider", "DmlExecutionProvider")


def open_session(path: Path, device: str = "cpu", threads: int = 1) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # other stages need the cores
    options.log_severity_level = 4
    offered = [name for name in ACCELERATORS if name in onnxruntime.get_available_providers()]
    accelerators = [] if device == "cpu" else offered[:1]
    if CUDA in accelerators:
        onnxruntime.preload_dlls()  # finds CUDA and cuDNN where pip put them
    options.enable_mem_pattern = not accelerators  # DirectML forbids it
    with reading(path, "an ONNX model"), redirect_stdout(sys.stderr):
        # ONNX Runtime itself falls back to the CPU if an accelerator fails, at the start or in a run.
        session = onnxruntime.InferenceSession(path.read_bytes(), options, [*accelerators, CPU])
    if device == "cuda" and CUDA not in session.get_providers():
        raise DancebeatError("CUDA is not available. Install onnxruntime-gpu in place of onnxruntime.")
    return session
