"""Summaries made of plain values."""

from fractions import Fraction
from itertools import pairwise

from vidsum_core.editing.edit import Edit, Footage
from vidsum_core.editing.summary import Span, Summary
from vidsum_core.media.header import Header, SoundFormat
from vidsum_core.media.info import VideoInfo
from vidsum_core.media.source import SourceFile
from vidsum_core.store.space import FeatureSpace

AWKWARD_NAMES = ["<img src=x onerror=alert(1)>.mp4", "=1+1.mp4", "a#b?c%20.mp4", 'é "q",;\'&amp;.mp4']


def spans(pairs):
    return [Span(start_seconds=start, end_seconds=end, score=0.5) for start, end in pairs]


def summary_of(parts=((2, 4), (10, 13)), cuts=(0, 2, 6, 10, 15, 20), **changes):
    values = {
        "source": "/videos/trips/rome.mov",
        "duration_seconds": cuts[-1],
        "budget_seconds": 5,
        "model": "salience",
        "feature_space": FeatureSpace(backbone="resnet18"),
        "settings": {"budget": "25%", "lossless": False},
        "segments": spans(parts),
        "shots": spans(pairwise(cuts)),
    }
    return Summary(**values | changes)


def info_of(**changes):
    values = {
        "width": 1280,
        "height": 720,
        "frame_rate": Fraction(25),
        "declared_seconds": None,
        "start_timecode": None,
        "first_frame_seconds": 0,
        "has_sound": True,
    }
    return VideoInfo(**values | changes)


def footage_of(path, info, duration_seconds=20, **header):
    """Of a file that is not there, so its header is given."""
    footage = Footage(SourceFile(path), info, duration_seconds, None)
    usual = {"stored_size": (info.width, info.height), "sounds": (SoundFormat(2, 48_000),) * info.has_sound}
    vars(footage)["header"] = Header(**usual | header)
    return footage


def edit_of(summary, info, **header):
    return Edit.of(footage_of(summary.source, info, summary.duration_seconds, **header), summary.segments)
