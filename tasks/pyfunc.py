"""A model folder as an MLflow model. `mlflow.pyfunc.load_model` imports this module, and needs no pickle."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidsum_core.base.errors import VidsumError
from vidsum_core.models.saved import TrainedModel, load_model
from vidsum_core.store.features import Features

_USUAL_SAMPLES_A_SECOND = 2.0


def save_pyfunc(model: TrainedModel, folder: Path, run_id: str) -> None:
    """With no signature, which would refuse float64, and no environment: vidsum itself must be installed."""
    from mlflow.models import Model
    from mlflow.pyfunc import add_to_model

    model.save(folder)
    description = Model(run_id=run_id, metadata={"feature_space": str(model.card.space)})
    add_to_model(description, loader_module=__name__)  # type: ignore[no-untyped-call]
    description.save(str(folder / "MLmodel"))


class _Predictor:
    def __init__(self, model: TrainedModel) -> None:
        self._model = model

    def predict(self, model_input: Any, params: Any = None) -> NDArray[np.float32]:
        """One video's (samples, width) feature vectors, or a dict of those `features` and `times_seconds`."""
        given = model_input if isinstance(model_input, Mapping) else {"features": model_input}
        vectors, card = np.asarray(given.get("features"), np.float32), self._model.card
        if vectors.shape[1:] != (card.feature_width,) or not np.isfinite(vectors).all():
            raise VidsumError(
                f"expected finite features of shape (samples, {card.feature_width}) from {card.space}, "
                f"got shape {vectors.shape}"
            )
        if card.viewer:
            raise VidsumError(
                "this model reads the image-text track too: use it with `vidsum summarize --model`"
            )
        rate = float(card.space.sampling) if card.space.sampling[0].isdigit() else _USUAL_SAMPLES_A_SECOND
        times = given.get("times_seconds", np.arange(len(vectors)) / rate)
        return self._model.score(Features.from_vectors(times, vectors, card.space))


def _load_pyfunc(folder: str) -> _Predictor:
    return _Predictor(load_model(folder))
