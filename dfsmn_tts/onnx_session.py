"""The one place that starts ONNX Runtime."""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

type Session = onnxruntime.InferenceSession


def open_session(graph: bytes) -> Session:
    """One thread: the networks are too small to gain from more. A session is thread-safe."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every length of input
    options.log_severity_level = 4  # failures arrive as exceptions
    options.add_session_config_entry("session.load_model_format", "ONNX")
    return onnxruntime.InferenceSession(
        graph, options, ["CPUExecutionProvider"], enable_fallback=False
    )
