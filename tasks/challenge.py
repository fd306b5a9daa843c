"""A newly registered model against the champion and salience."""

from vidsum.tasks.registry import default_champion, resolve_model
from vidsum.tasks.training import Trained
from vidsum.tasks.versions import promote, record_verdict
from vidsum_core.evaluation.promotion import Contender, Verdict, judge_challenger
from vidsum_core.models.salience import Salience
from vidsum_core.models.saved import load_model
from vidsum_core.scoring.choice import choose_model
from vidsum_core.store.space import FeatureSpace
from vidsum_core.training.run_options import RetrainOptions


def contested_space(options: RetrainOptions) -> FeatureSpace:
    """The champion's, since both must score the same features. Settings that contradict it are refused."""
    champion = default_champion(options.name)
    if champion is None:
        return options.feature_space()
    return choose_model(champion, options).space


def challenge(trained: Trained, options: RetrainOptions) -> Verdict:
    """Judge it against whoever is the champion now, record why, and promote it if it won."""
    rivals = [Contender("salience", Salience())]
    if champion := default_champion(options.name):
        model = load_model(champion.folder)
        rivals.insert(0, Contender(champion.label, model, model.card.trained_on))
    challenger = Contender(trained.label, trained.model, trained.model.card.trained_on)
    verdict = judge_challenger(challenger, rivals, trained.fold.test, options.least_videos)
    registered = resolve_model(trained.label)  # so what is promoted is known to load
    record_verdict(registered, str(verdict))
    if verdict.promote:
        promote(registered, "by retrain")
    return verdict
