"""Processes, threads, ONNX sessions and other plumbing."""
