"""A new model against the champion and salience."""

from collections.abc import Sequence
from dataclasses import replace

from vidsum.tasks.registry import default_champion, resolve_model
from vidsum.tasks.versions import promote, record_verdict
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.progress import Progress
from vidsum_core.datasets.values import DatasetVideo
from vidsum_core.evaluation.judging import Prediction, predictions
from vidsum_core.evaluation.promotion import Verdict, fair_predictions, judge_challenger
from vidsum_core.models.salience import Salience
from vidsum_core.models.saved import load_model
from vidsum_core.scoring.choice import ModelChoice, choose_model, find_model
from vidsum_core.training.run_options import RegisterOptions, RetrainOptions


def model_in_place(options: RetrainOptions) -> ModelChoice:
    """The champion, or else salience. A challenger takes its features, and contrary settings are refused."""
    return choose_model(default_champion(options.name) or find_model("salience"), options)


def weigh(
    predicted: Sequence[Prediction],
    videos: Sequence[DatasetVideo],
    options: RegisterOptions,
    progress: Progress,
) -> Verdict:
    """Against whoever is the champion now."""
    rivals = {"salience": list(predictions(Salience(), [video for video, _, _ in predicted]))}
    if predicted and (champion := default_champion(options.name)):
        model = load_model(champion.folder)
        try:
            for video in videos:
                model.card.check_features(video.example().features)
        except VidsumError:
            verdict = judge_challenger(predicted, rivals, options.least_videos)
            reason = f"{champion.label} reads other features, so the two cannot be compared; {verdict.reason}"
            return replace(verdict, promote=False, reason=reason)
        theirs = fair_predictions(model, videos, options.folds, options.device, progress)
        rivals = {champion.label: theirs} | rivals
    return judge_challenger(predicted, rivals, options.least_videos)


def act_on(verdict: Verdict, label: str) -> None:
    registered = resolve_model(label)  # so what is promoted is known to load
    record_verdict(registered, str(verdict))
    if verdict.promote:
        promote(registered, "by retrain")
