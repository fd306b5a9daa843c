"""Writes the directions that `salience` reads as a portrait: `python -m benchmarks.portraits`.

ImageNet has no class for a person. Its classes for what is worn on the head and chest stand in, since
their pictures show people who face the camera. No rating of any video goes into a direction.
"""

import numpy as np
import timm
from numpy.typing import NDArray
from timm.data.imagenet_info import ImageNetInfo

from vidsum_core.models.salience import PORTRAITS
from vidsum_core.settings import DEFAULT_BACKBONE

BACKBONES = (DEFAULT_BACKBONE, "resnet18.a1_in1k")
WORN = (
    "academic gown, bow tie, cardigan, fur coat, groom, jersey, lab coat, microphone, military uniform, "
    "mortarboard, neck brace, seat belt, suit, sunglass, sunglasses, sweatshirt, wig, Windsor tie"
)


def portrait_direction(backbone: str) -> NDArray[np.float16]:
    """The mean of the classifier's rows for those classes, less the mean of all its rows, as a unit vector."""
    names = [text.split(",")[0] for text in map(ImageNetInfo().index_to_description, range(1000))]
    model = timm.create_model(backbone, pretrained=True)
    rows = model.state_dict()[vars(model)["pretrained_cfg"]["classifier"] + ".weight"].numpy()
    direction = rows[np.isin(names, WORN.split(", "))].mean(axis=0) - rows.mean(axis=0)
    return np.asarray(direction / np.linalg.norm(direction), np.float16)


if __name__ == "__main__":
    PORTRAITS.mkdir(exist_ok=True)
    for name in BACKBONES:
        np.save(PORTRAITS / f"{name}.npy", portrait_direction(name))
