"""`vidsum_core.search`."""

import sqlite3
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from vidsum_core.analysis.image_text import image_text_model
from vidsum_core.base.heartbeat import locked
from vidsum_core.base.machine import ThreadBudget
from vidsum_core.finding.example import example_picture
from vidsum_core.finding.indexing import OnProgress, picture_index, update_speech_index
from vidsum_core.finding.moment import Moment
from vidsum_core.finding.options import SEARCH_LIMIT, SearchOptions
from vidsum_core.finding.speech import SpeechIndex
from vidsum_core.finding.videos import Video, videos_in, with_reels_sources
from vidsum_core.outputs.record import read_record, store_of
from vidsum_core.scoring.subject import LEAST_LOGIT, shown_score, subject_vector
from vidsum_core.store.store import Store

# Neighbours of a hit belong to its moment while they match nearly as well: by words, and by example.
_MARGIN_LOGITS, _MARGIN_COSINE = 3.0, 0.06
_LEAST_LIKENESS = 0.6  # unrelated pictures have a cosine near 0.5
_NEAR_SECONDS, _NEXT_SENTENCE_SECONDS = 1.0, 4.0


def search(
    folder: str | Path,
    text: str | None = None,
    *,
    like: str | Path | None = None,
    limit: int = SEARCH_LIMIT,
    on_progress: OnProgress = lambda _share: None,
    **settings: Any,
) -> list[Moment]:
    """The moments that show or say `text`, or that look `like` a picture or "video.mp4@1:30". Best first.

    `folder` is an output folder, and `settings` are those of `vidsum search`. Videos that are not indexed yet
    are indexed first, and `on_progress` is told the share of that which is done. A video that cannot be
    indexed gives a warning. Anything else that the caller can put right raises `VidsumError`.
    """
    options = SearchOptions.checked(
        folder=folder, text=text, like=like and str(like), limit=limit, **settings
    )
    videos = videos_in(options.folder)
    record = read_record(options.folder / videos[0].folder) if videos else None
    options = options.model_copy(
        update={"store": store_of(record.options if record else None, options.store)}
    )
    videos = with_reels_sources(videos, options)
    indexes = Store(options.store_folder).index_folder(options.folder)
    moments = []
    if options.only != "pictures" and options.text:
        with locked(indexes / "speech.lock"):
            try:
                moments += _said(indexes, videos, options)
            except sqlite3.DatabaseError:  # it was damaged, and is gone now
                moments += _said(indexes, videos, options)
    if options.only != "speech" and videos:
        with locked(indexes / "pictures.lock"):
            moments += islice(_shown(indexes, videos, options, on_progress), options.limit)
    return merged_moments(moments)[: options.limit]


def _said(indexes: Path, videos: Sequence[Video], options: SearchOptions) -> list[Moment]:
    sources = {video.folder: video.source for video in videos}
    with SpeechIndex.opened(indexes) as index:
        update_speech_index(index, videos, options)
        return [
            Moment(
                source=sources[each.folder],
                folder=each.folder,
                start_seconds=each.start_seconds,
                end_seconds=each.end_seconds,
                still_seconds=each.start_seconds,
                score=round(each.score, 4),
                said=each.text,
            )
            for each in index.sayings(options.text or "", options.limit)
        ]


def _shown(
    indexes: Path, videos: Sequence[Video], options: SearchOptions, on_progress: OnProgress
) -> Iterator[Moment]:
    model = image_text_model(options.image_text_model)
    # The query comes first, so that a mistake in it is told before hours of indexing.
    if options.like:
        query = model.picture_vectors([example_picture(options.like)], options.device, ThreadBudget())[0]
        least, margin = _LEAST_LIKENESS, _MARGIN_COSINE
    else:
        query, least = subject_vector(model, options.text or ""), model.cosine(LEAST_LOGIT)
        margin = model.cosine(LEAST_LOGIT + _MARGIN_LOGITS) - least
    by_content = {video.content: video for video in videos}
    for run in picture_index(indexes, videos, options, model, on_progress).best_runs(query, least, margin):
        score = min(run.cosine, 1) if options.like else float(shown_score(model.logits(np.array(run.cosine))))
        yield Moment(
            source=by_content[run.content].source,
            folder=by_content[run.content].folder,
            start_seconds=round(run.start_seconds, 3),
            end_seconds=round(run.end_seconds, 3),
            still_seconds=run.still_seconds,
            score=round(score, 4),
        )


def merged_moments(moments: Sequence[Moment]) -> list[Moment]:
    """Best first. A hit beside a better one lengthens it if it is as good, and is dropped if it is not.

    So a phrase keeps its own start, even in a long view of a slide that shows the same words.
    """
    kept: dict[str, list[Moment]] = {}
    for moment in sorted(moments, key=lambda moment: (-moment.score, moment.folder, moment.start_seconds)):
        own = kept.setdefault(moment.folder, [])
        for index, better in enumerate(own):
            start, end = (
                max(moment.start_seconds, better.start_seconds),
                min(moment.end_seconds, better.end_seconds),
            )
            if start - end <= (
                _NEXT_SENTENCE_SECONDS if moment.said and moment.score == better.score else _NEAR_SECONDS
            ):
                if moment.score == better.score:
                    own[index] = better.model_copy(
                        update={"end_seconds": max(moment.end_seconds, better.end_seconds)}
                    )
                break
        else:
            own.append(moment)
    return sorted((moment for own in kept.values() for moment in own), key=lambda moment: -moment.score)
