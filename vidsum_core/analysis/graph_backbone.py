"""A backbone on the CPU: exported to ONNX once, then run without importing torch or timm."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from vidsum_core.analysis.precision import Pictures, Vectors, agree, cpu_batch_size, pattern
from vidsum_core.analysis.runtime import compiled, half_precisions
from vidsum_core.base.atomic import write_atomically
from vidsum_core.base.heartbeat import locked
from vidsum_core.base.keys import key_of
from vidsum_core.store.space import FeatureSpace

_GRAPH_VERSION = 3


class GraphBackbone:
    def __init__(self, graph: Path, side: int, precision: str) -> None:
        self.side, self.batch_size, self.precision = side, cpu_batch_size(side), precision
        self._for_threads = cache(partial(compiled, graph, precision))
        self._for_threads(1)  # raises now if the file is damaged

    def vectors(self, pictures: Sequence[Pictures], threads: int = 1) -> Vectors:
        run, firsts = self._for_threads(threads), range(0, len(pictures), self.batch_size)
        return np.concatenate([run(np.stack(pictures[i : i + self.batch_size]))[0] for i in firsts])


def exported_backbone(space: FeatureSpace, weights: Path | None) -> GraphBackbone | None:
    """None for a network that does not export, or whose graph gives other vectors."""
    runtime = version("openvino"), half_precisions()
    key = key_of(_GRAPH_VERSION, space.backbone, space.weights, space.input_size, runtime)
    graph = user_cache_path("vidsum") / f"backbone-{key}.onnx"
    verdict = graph.with_suffix(".json")
    with locked(graph.with_suffix(".lock")):
        with suppress(OSError, ValueError, TypeError, RuntimeError):  # not made yet, or damaged
            settings = json.loads(verdict.read_bytes())
            # Another torch may export what this one could not.
            return None if settings == version("torch") else GraphBackbone(graph, **settings)
        backbone = _export(space, weights, graph)
        settings = {"side": backbone.side, "precision": backbone.precision} if backbone else version("torch")
        write_atomically(verdict, json.dumps(settings))
        return backbone


def _export(space: FeatureSpace, weights: Path | None, graph: Path) -> GraphBackbone | None:
    import torch

    from vidsum_core.analysis.networks import build_network, onnx_of

    network = build_network(space, weights)
    pictures = pattern(network.side)
    # Traced on fewer pictures than it is tested on, since a few architectures depend on the batch size.
    if (content := onnx_of(network, torch.from_numpy(pictures[:3]))) is None:
        return None
    write_atomically(graph, content)
    exact = network.vectors(pictures)
    for precision in (*half_precisions(), "f32"):
        with suppress(RuntimeError):
            backbone = GraphBackbone(graph, network.side, precision)
            if agree(backbone.vectors(list(pictures)), exact):
                return backbone
    graph.unlink()
    return None
