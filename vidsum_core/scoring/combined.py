"""From the scorer's scores to a video's: what is heard, what is said, and last the subject."""

from vidsum_core.analysis.image_text import image_text_model
from vidsum_core.analysis.tracks import Tracks
from vidsum_core.models.viewed import Scores, ViewedFeatures
from vidsum_core.scoring.choice import ModelChoice
from vidsum_core.scoring.meaning import with_subject, with_talk
from vidsum_core.scoring.subject import Subject
from vidsum_core.scoring.swells import lifted
from vidsum_core.store.features import Features


def features_for(model: ModelChoice, tracks: Tracks) -> Features:
    if model.viewer is None:
        return tracks.analysis.features
    assert tracks.views is not None
    return ViewedFeatures.of(tracks.analysis.features, tracks.views, image_text_model(model.viewer.name))


def with_meaning(scores: Scores, tracks: Tracks, model: ModelChoice) -> Scores:
    features, views = tracks.analysis.features, tracks.views
    scores = lifted(scores, features.times_seconds, tracks.loudness, tracks.speech)
    if len(tracks.words):
        scores = with_talk(scores, features.times_seconds, tracks.words, tracks.analysis.duration_seconds)
    if subject := subject_of(tracks, model):
        assert views is not None
        scores = with_subject(scores, features, views, tracks.words, subject)
    return scores


def subject_of(tracks: Tracks, model: ModelChoice) -> Subject | None:
    if model.about is None:
        return None
    assert model.image_text_model and tracks.views is not None
    return Subject.of(model.about, image_text_model(model.image_text_model), tracks.views, tracks.words)
