"""Models that the user names by their name on the Hugging Face hub, or by a folder."""

import logging
import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from tqdm import tqdm

from vidsum_core.base.errors import VidsumError
from vidsum_core.base.heartbeat import pause
from vidsum_core.base.keys import key_of
from vidsum_core.media.source import SourceFile

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
# Even a hidden bar takes a semaphore, of which Python warns when the worker that holds it is ended.
tqdm.set_lock(threading.RLock())

_WEIGHTS = "model*.safetensors"


@dataclass(frozen=True)
class NamedModel:
    name: str  # the settings have made a folder's path absolute
    flag: str  # the option that names it

    @property
    def is_local(self) -> bool:
        return Path(self.name).is_absolute()

    @cached_property
    def key(self) -> str:
        """A folder is known by its weights, wherever it lies. It needs no download."""
        if not self.is_local:
            return key_of(self.name)[:12]
        return key_of([SourceFile.of(path).content_hash() for path in self._weights(Path(self.name))])[:12]

    def folder(self, *needed: str) -> Path:
        """The hub is asked only while the weights, or one of the `needed` files, are not here yet."""
        if self.is_local:
            return Path(self.name)
        from huggingface_hub import snapshot_download

        logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
        patterns = ["*.json", "*.txt", _WEIGHTS]
        with suppress(OSError, ValueError, VidsumError):
            folder = Path(snapshot_download(self.name, allow_patterns=patterns, local_files_only=True))
            if self._weights(folder) and all((folder / name).exists() for name in needed):
                return folder
        pause()
        try:
            folder = Path(snapshot_download(self.name, allow_patterns=patterns))
        except Exception as error:  # the hub's client lets through whatever its transport raises
            raise VidsumError(
                f"cannot download {self.name} ({_reason(error)}): check the name and that huggingface.co can "
                f"be reached, or fetch the model elsewhere and pass its folder with {self.flag}"
            ) from None
        self._weights(folder)
        return folder

    @contextmanager
    def loading(self, kind: str) -> Iterator[None]:
        """Keeps transformers quiet, and tells the user what a folder of something else should have held."""
        from transformers.utils import logging as reports

        reports.set_verbosity(logging.CRITICAL)
        reports.disable_progress_bar()
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        except (VidsumError, MemoryError):
            raise
        except Exception as error:  # each of a model's files fails in its own way
            raise VidsumError(
                f"{self.name} is not a whole {kind} model ({_reason(error)}): pass one with {self.flag}"
            ) from None

    def _weights(self, folder: Path) -> list[Path]:
        if not (paths := sorted(folder.glob(_WEIGHTS))):
            raise VidsumError(
                f"{self.name} has no model.safetensors, and vidsum unpickles nothing: "
                f"pass a model that has one with {self.flag}"
            )
        return paths


@cache
def named_image_text_model(name: str) -> NamedModel:
    return NamedModel(name, "--image-text-model")


@cache
def named_speech_model(name: str) -> NamedModel:
    return NamedModel(name, "--speech-model")


def _reason(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].split(". ")[0] or type(error).__name__
