"""Search and subjects: `python -m benchmarks.search quality TVSUM`, `indexing VIDEO` or `query HOURS`.

TVSUM is as for `benchmarks.ratings`. Costs are CPU seconds, on one thread.
"""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import av
import h5py
import numpy as np
from PIL.Image import Image

from benchmarks.ratings import Rated, rated_videos
from vidsum_core.analysis.image_text import ImageTextModel, image_text_model
from vidsum_core.analysis.tracks import tracks_of
from vidsum_core.analysis.views import SECONDS_A_VIEW, Views, as_views, views_of
from vidsum_core.analysis.words import NO_WORDS
from vidsum_core.base.machine import ThreadBudget
from vidsum_core.finding.pictures import PictureIndex
from vidsum_core.models.viewed import WEIGHTS, Prompted, Scores, ViewedFeatures
from vidsum_core.scoring.meaning import SHOWN_WEIGHT, with_subject
from vidsum_core.scoring.subject import LEAST_LOGIT, Subject, subject_vector
from vidsum_core.scoring.swells import lifted
from vidsum_core.settings import DEFAULT_IMAGE_TEXT_MODEL, SummaryOptions
from vidsum_core.store.features import Features, standardised

# The names that TVSum gives its topics.
TOPICS = {
    "VT": "changing a vehicle tire",
    "VU": "getting a vehicle unstuck",
    "GA": "grooming an animal",
    "MS": "making a sandwich",
    "PK": "parkour",
    "PR": "a parade",
    "FM": "a flash mob gathering",
    "BK": "beekeeping",
    "BT": "attempting bike tricks",
    "DS": "a dog show",
}
ABSENT = (
    "a giraffe",
    "a submarine",
    "a volcano",
    "a violin",
    "an astronaut",
    "a coral reef",
    "a chess game",
    "elephants",
    "a rocket launch",
    "a polar bear",
)
SHOWN_WEIGHTS = (0.05, 0.1, 0.15, 0.2, 0.3)
_ONE_THREAD = ThreadBudget(1)


@dataclass(frozen=True)
class Titled:
    rated: Rated
    title: str
    views: Views


@dataclass(frozen=True)
class Given:
    """A scorer whose scores are known already."""

    scores: Scores

    def score(self, features: Features) -> Scores:
        return self.scores


def scored(
    video: Titled, model: ImageTextModel, weights: Mapping[str, float], shown_weight: float | None
) -> Given:
    """As the pipeline scores it. Without `shown_weight`, the title is not used."""
    features, tracks = video.rated.features, video.rated.tracks
    scores = Prompted(weights).score(ViewedFeatures.of(features, video.views, model))
    scores = lifted(scores, features.times_seconds, tracks.loudness, tracks.speech)
    if shown_weight is not None:
        subject = Subject.of(video.title, model, video.views, NO_WORDS)
        scores = with_subject(scores, features, video.views, NO_WORDS, subject, shown_weight)
    return Given(scores)


def fitted(videos: Sequence[Titled], model: ImageTextModel) -> tuple[dict[str, float], float]:
    """Least squares for the weights, and then the weight of the title with the best tau."""
    rows, targets = [], []
    for video in videos:
        features, rated = video.rated.features, video.rated
        cues = Prompted().cues(ViewedFeatures.of(features, video.views, model))
        columns = np.stack([cues[name] - cues[name].mean() for name in WEIGHTS], axis=1)
        ratings = np.interp(features.times_seconds, rated.frame_seconds, rated.ratings.mean(axis=0))
        rows.append(columns / np.sqrt(len(features)))
        targets.append(standardised(ratings, 1e-6) / np.sqrt(len(features)))
    solved = np.linalg.lstsq(np.concatenate(rows), np.concatenate(targets))[0]
    weights = dict(zip(WEIGHTS, solved.round(3).tolist(), strict=True))

    def total_tau(shown_weight: float) -> float:
        return sum(video.rated.tau(scored(video, model, weights, shown_weight)) for video in videos)

    return weights, max(SHOWN_WEIGHTS, key=total_tau)


def quality(folder: Path) -> None:
    model, videos = image_text_model(DEFAULT_IMAGE_TEXT_MODEL), []
    with h5py.File(folder / "ydata-tvsum50.mat") as file:
        names, titles = (
            ["".join(map(chr, file[cell][()].ravel())) for cell in file[f"tvsum50/{field}"][:, 0]]
            for field in ("video", "title")
        )
    for rated in rated_videos(folder, SummaryOptions()):
        tracks = rated.tracks
        views = views_of(tracks.source, tracks.entry, tracks.analysis, model, "auto", ThreadBudget())
        videos.append(Titled(rated, titles[names.index(Path(tracks.source.path).stem)], views))
    seconds = sum(video.rated.tracks.analysis.duration_seconds for video in videos)
    print(f"{len(videos)} videos, a picture in {seconds / sum(len(video.views) for video in videos):.1f} s")
    _print_retrieval(videos, model)
    topics = sorted({video.rated.topic for video in videos})
    left_out = {topic: fitted([v for v in videos if v.rated.topic != topic], model) for topic in topics}
    print(f"Chosen on all of them: {fitted(videos, model)}\n\n| scorer | tau | gain |\n|---|---|---|")
    for name, constants in (
        ("as shipped", dict.fromkeys(topics, (WEIGHTS, SHOWN_WEIGHT))),
        ("each topic left out", left_out),
    ):
        for scorer, uses_title in (("siglip", False), ("about the title", True)):
            rows = np.array(
                [
                    (video.rated.tau(given), video.rated.gain_and_quarters(given)[0])
                    for video in videos
                    for weights, shown_weight in [constants[video.rated.topic]]
                    for given in [scored(video, model, weights, shown_weight if uses_title else None)]
                ]
            )
            means, errors = rows.mean(axis=0), rows.std(axis=0, ddof=1) / np.sqrt(len(rows))
            print(
                f"| {scorer}, {name} | {means[0]:.3f} ± {errors[0]:.3f} | {means[1]:.2f} ± {errors[1]:.2f} |"
            )


def _print_retrieval(videos: Sequence[Titled], model: ImageTextModel) -> None:
    topics = np.array([video.rated.topic for video in videos])
    with tempfile.TemporaryDirectory() as scratch:
        index = PictureIndex.write(Path(scratch), ((str(n), video.views) for n, video in enumerate(videos)))

        def found(text: str) -> list[int]:
            """Videos, in the order of their best moments."""
            runs = index.best_runs(subject_vector(model, text), model.cosine(LEAST_LOGIT), 0)
            return list(dict.fromkeys(int(run.content) for run in runs))

        right = {
            topic: int((topics[found(TOPICS[topic])[:5]] == topic).sum())
            for topic in sorted(set(topics.tolist()))
        }
        print(f"Of the five best videos, on topic: {np.mean([*right.values()]) / 5:.1%}", *right.items())
        own = sum(number in found(video.title) for number, video in enumerate(videos))
        wrong = [len(found(text)) for text in ABSENT]
        print(f"Found by their own titles: {own}. Videos found for subjects that are in none: {wrong}")


def indexing(video: Path) -> None:
    """Both models are loaded and warm. The plain loop's decoding is told apart, and left out of the ratio."""
    import torch
    from transformers import AutoImageProcessor, AutoModel

    torch.set_num_threads(1)
    model = image_text_model(DEFAULT_IMAGE_TEXT_MODEL)
    plain = AutoModel.from_pretrained(model.named.folder(), use_safetensors=True).vision_model
    processor = AutoImageProcessor.from_pretrained(model.named.folder())
    started, pictures = time.process_time(), list[Image]()
    with av.open(str(video)) as container:
        for frame in container.decode(video=0):
            pictures += [frame.to_image()] if frame.time >= 2 * len(pictures) else []
    decoding = time.process_time() - started

    @torch.inference_mode()
    def plain_loop(count: int) -> None:
        for first in range(0, count, 8):
            plain(**processor(images=pictures[first : first + 8], return_tensors="pt"))

    plain_loop(1)
    model.picture_vectors(pictures[:4], "cpu", _ONE_THREAD)
    theirs = _cpu_seconds(lambda: plain_loop(len(pictures)))
    with tempfile.TemporaryDirectory() as store:
        tracks = tracks_of(video, SummaryOptions(store=Path(store)), budget=_ONE_THREAD)
        ours = _cpu_seconds(
            lambda: views_of(tracks.source, tracks.entry, tracks.analysis, model, "cpu", _ONE_THREAD)
        )
    print(f"Plain loop: {theirs:.1f} s for {len(pictures)} pictures, and {decoding:.1f} s to decode them")
    print(f"vidsum: {ours:.1f} s, which is {ours / theirs:.2f} of that")


def query(hours: int) -> None:
    random, width = np.random.default_rng(0), 768
    edges = np.arange(0, 3601, SECONDS_A_VIEW)
    spans, vectors = (
        np.column_stack([edges[:-1], edges[1:], edges[:-1]]),
        np.empty((hours, len(edges) - 1, width), "f4"),
    )
    for hour in vectors:
        hour[:] = random.standard_normal(hour.shape, np.float32) / np.sqrt(width)
    asked = vectors[hours // 2, 7].copy()
    with tempfile.TemporaryDirectory() as scratch:
        PictureIndex.write(Path(scratch), ((str(n), as_views(spans, hour)) for n, hour in enumerate(vectors)))

        def search() -> None:
            index = PictureIndex.read(Path(scratch))
            assert index is not None
            runs = [*islice(index.best_runs(asked, 0, 0.02), 10)]
            assert (runs[0].content, runs[0].start_seconds) == (str(hours // 2), spans[7, 0])

        plain = min(_cpu_seconds(lambda: vectors.reshape(-1, width) @ asked) for _ in range(5))
        ours = min(_cpu_seconds(search) for _ in range(5))
        tracemalloc.start()
        search()
    print(f"One product in memory: {plain:.3f} s, holding {vectors.nbytes / 1e6:,.0f} MB")
    print(f"vidsum, from its files: {ours:.3f} s, which is {ours / plain:.2f} times that")
    print(f"It allocates at most {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")


def _cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


if __name__ == "__main__":
    commands: dict[str, Callable[[str], None]] = {
        "quality": lambda folder: quality(Path(folder)),
        "indexing": lambda video: indexing(Path(video)),
        "query": lambda hours: query(int(hours)),
    }
    commands[sys.argv[1]](sys.argv[2])
