"""The tracks that are kept as plain arrays. Raise a version when its method changes: only that track is made again."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Track:
    name: str
    version: int
    is_of_sound: bool = False  # then the feature space does not shape it

    def __str__(self) -> str:
        return f"{self.name}-{self.version}"


ACTIVITY = Track("activity", 1)
SHOTS = Track("shots", 2)
SPEECH = Track("speech", 1, is_of_sound=True)
LOUDNESS = Track("loudness", 1, is_of_sound=True)
SALIENCE = Track("salience", 3)
SUBTITLES = Track("subtitles", 1, is_of_sound=True)  # those inside the file


def views_track(model_key: str) -> Track:
    return Track(f"views-{model_key}", 1)


def transcript_track(model_key: str) -> Track:
    return Track(f"transcript-{model_key}", 1, is_of_sound=True)
