"""Settling which model a run uses, once, before any video is touched."""

from vidsum_core.scoring.choice import ModelChoice, choose_model
from vidsum_core.settings import FeatureOptions


def resolve_choice(model: str | None, options: FeatureOptions) -> ModelChoice:
    """No model means the registry's champion if there is one, and else salience."""
    if model is not None and not model.startswith("models:"):
        return choose_model(model, options)
    from vidsum.tasks import registry  # MLflow takes seconds to import

    resolved = registry.default_champion() if model is None else registry.resolve_model(model)
    if resolved is None:
        return choose_model("salience", options)
    return choose_model(str(resolved.folder), options, resolved.label)
