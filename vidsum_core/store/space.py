"""What a feature vector means. Equal width proves nothing, so features and models carry their space."""

from typing import Self

from pydantic import BaseModel

from vidsum_core.media import ADAPTIVE

_EXTERNAL = "external:"
IMAGE_TEXT_PREFIX = "image-text:"  # before the name of a model whose picture tower is the backbone


class FeatureSpace(BaseModel, frozen=True):
    backbone: str
    weights: str = "pretrained"  # or the content hash of a local file
    input_size: int | None = None  # the picture is stretched to this square; None is the backbone's own
    sampling: str = "2"  # samples a second, "adaptive" or "keyframes"

    @classmethod
    def external(cls, name: str) -> Self:
        """The space of a file that declares none."""
        return cls(backbone=_EXTERNAL + name, weights="unknown", sampling="unknown")

    @property
    def is_external(self) -> bool:
        return self.backbone.startswith(_EXTERNAL)

    def __str__(self) -> str:
        if self.is_external:
            return self.backbone
        weights = "" if self.weights == "pretrained" else f" with weights {self.weights}"
        size = f" at {self.input_size} px" if self.input_size else ""
        named = {"keyframes": "keyframes", ADAPTIVE: "adaptive sampling"}
        sampling = named.get(self.sampling, f"{self.sampling} sample{'s' * (self.sampling != '1')} a second")
        return f"{self.backbone}{weights}{size}, {sampling}"
