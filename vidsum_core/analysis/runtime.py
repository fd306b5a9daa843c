"""OpenVINO, which runs ONNX graphs on the CPU."""

import sys
from functools import cache
from pathlib import Path
from typing import Any


@cache
def core() -> Any:
    # OpenVINO's model converter reports usage when it is imported. OpenVINO does without it if that fails.
    converter = "openvino.tools.ovc"
    is_blocked = sys.modules.setdefault(converter, None) is None  # type: ignore[arg-type]
    try:
        import openvino
    finally:
        if is_blocked:
            del sys.modules[converter]
    return openvino.Core()


def half_precisions() -> list[str]:
    """Those that this processor computes in."""
    capabilities = core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return [name for name, capability in (("bf16", "BF16"), ("f16", "FP16")) if capability in capabilities]


def compiled(graph: Path, precision: str = "f32", threads: int = 1) -> Any:
    # Pinned threads of several workers would all take the same core.
    settings = {
        "INFERENCE_PRECISION_HINT": precision,
        "INFERENCE_NUM_THREADS": threads,
        "ENABLE_CPU_PINNING": False,
    }
    return core().compile_model(graph, "CPU", settings)
