"""The state of a training run after an epoch, as one safetensors file."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import nn
from torch.optim import Optimizer

from vidsum_core.base.atomic import write_atomically
from vidsum_core.base.errors import VidsumError, check_format_version

FORMAT_VERSION = 1


@dataclass
class Progress:
    epoch: int = 0
    steps: int = 0
    kept_epoch: int = 0
    kept_tau: float | None = None


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    run: str  # a hash of the data, settings and seed: only the same run may resume

    def save(self, progress: Progress, modules: nn.Module, optimisers: list[Optimizer]) -> None:
        tensors = {f"weights/{name}": value for name, value in modules.state_dict().items()}
        for number, optimiser in enumerate(optimisers):
            for parameter, state in optimiser.state_dict()["state"].items():
                tensors |= {f"{number}/{parameter}/{name}": value for name, value in state.items()}
        header = {"format_version": FORMAT_VERSION, "run": self.run, "progress": asdict(progress)}
        # Copies, because on CUDA an LSTM's weights share one buffer, which safetensors refuses.
        copies = {name: value.cpu().clone().contiguous() for name, value in tensors.items()}
        write_atomically(self.path, safetensors.torch.save(copies, {"vidsum": json.dumps(header)}))

    def restore(self, modules: nn.Module, optimisers: list[Optimizer]) -> Progress:
        """Where this run stopped. With no file, or another run's, it is at the start."""
        if not self.path.exists():
            return Progress()
        try:
            with safe_open(self.path, "pt") as file:
                header = json.loads(file.metadata()["vidsum"])
            check_format_version(header["format_version"], FORMAT_VERSION, self.path)
        except (SafetensorError, OSError, KeyError, TypeError, ValueError):
            raise VidsumError(f"{self.path} is no checkpoint of vidsum's: move it to start afresh") from None
        if header["run"] != self.run:
            return Progress()
        weights, states = {}, [optimiser.state_dict() for optimiser in optimisers]
        for key, value in safetensors.torch.load(self.path.read_bytes()).items():
            match key.split("/"):
                case ["weights", name]:
                    weights[name] = value
                case [number, parameter, name]:
                    states[int(number)]["state"].setdefault(int(parameter), {})[name] = value
        modules.load_state_dict(weights)
        for optimiser, state in zip(optimisers, states, strict=True):
            optimiser.load_state_dict(state)
        return Progress(**header["progress"])
