"""What a worker checks before any video is touched."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from vidsum_core.analysis.downloads import named_speech_model
from vidsum_core.archive.plan import Plan
from vidsum_core.base.errors import VidsumError
from vidsum_core.job import Setup
from vidsum_core.media.source import SourceFile
from vidsum_core.scoring.choice import load_scorer

_SOURCES_TRIED = 20


@dataclass(frozen=True)
class Readiness:
    setup: Setup
    needs_backbone: bool
    some_sources: Sequence[SourceFile]
    lacks_views: bool = False

    @classmethod
    def of(cls, plan: Plan) -> Self:
        sources = [job.video.file for job in plan.jobs[:_SOURCES_TRIED]]
        return cls(
            plan.setup, plan.needs_backbone, sources, any(plan.lacks_views(job.video) for job in plan.jobs)
        )

    def load_models(self, gpu_slot: int = 0) -> list[str]:
        """Weights that cannot be had stop the run here, instead of failing every video. Returns notes for the user."""
        options = self.setup.options
        load_scorer(self.setup.model)
        if options.transcribe:
            named_speech_model(options.speech_model).folder()
        if options.needs_views:
            from vidsum_core.analysis.image_text import image_text_model

            model = image_text_model(options.image_text_model)
            if self.lacks_views:
                model.picture_tower(options.device, gpu_slot)
            if self.setup.model.image_text_model or self.setup.model.viewer:
                model.text_vector("")
        if not self.needs_backbone:
            return []
        from vidsum_core.analysis.backbone import load_backbone

        return load_backbone(self.setup.model.space, options.weights, options.device, gpu_slot)[1]

    def check_paths(self, token_name: str) -> None:
        """On another machine. The run has left a token in each folder, so a look-alike folder does not pass."""
        remedy = "mount it at the same path on every worker"
        for what, folder in (("output folder", self.setup.out), ("store", self.setup.options.store_folder)):
            try:
                if folder is not None:
                    (folder / token_name).open("r+").close()
            except OSError:
                raise VidsumError(
                    f"cannot write to the {what} {folder}: {remedy}, or choose a shared one"
                ) from None
        for path in (self.setup.model.folder, self.setup.options.weights):
            if path is not None and not path.exists():
                raise VidsumError(f"cannot read {path}: {remedy}")
        if not any(map(_is_there, self.some_sources)):
            raise VidsumError(
                f"cannot read the source {self.some_sources[0]}: {remedy}, or give them the credentials"
            )


def _is_there(source: SourceFile) -> bool:
    try:
        source.stamp()
    except Exception:  # each file system raises its own
        return False
    return True
