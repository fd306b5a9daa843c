"""What only outputs need of a file's header. It is read when they ask, so the store does not have to hold it."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from fractions import Fraction
from typing import Literal

from vidsum_core.media.container import OpenVideo, open_video
from vidsum_core.media.listening import playing_tracks
from vidsum_core.media.source import SourceFile

# The truest first: Apple's survives an export, which resets creation_time. MXF has only the last.
_DATE_TAGS = (
    "com.apple.quicktime.creationdate",
    "date_recorded",
    "creation_time",
    "date",
    "modification_date",
)
_CLOCK_NOT_SET_YEARS = (1904, 1970)  # where MP4 and Unix count from
# FFmpeg's field orders, by the field that it shows first
_FIRST_FIELDS: dict[int, Literal["upper", "lower"]] = {2: "upper", 3: "lower", 4: "upper", 5: "lower"}


@dataclass(frozen=True)
class SoundFormat:
    channels: int
    sample_rate: int
    is_heard: bool = True  # in the summary


@dataclass(frozen=True)
class Header:
    stored_size: tuple[int, int]  # before it is cropped, stretched and turned
    pixel_aspect: Fraction = Fraction(1)
    first_field: Literal["upper", "lower"] | None = None  # None if progressive
    sounds: tuple[SoundFormat, ...] = ()
    recorded_at: str | None = None  # in UTC, such as 2021-06-05T10:00:00Z


def read_header(source: SourceFile, sound_choice: str) -> Header:
    with open_video(source) as video:
        picture, playing = video.picture, playing_tracks(source, video, sound_choice)
        return Header(
            (picture.width, picture.height),
            Fraction(picture.sample_aspect_ratio or 1),
            _FIRST_FIELDS.get(picture.codec_context.field_order),
            tuple(SoundFormat(track.channels, track.sample_rate, track in playing) for track in video.sounds),
            _recorded_at(video),
        )


def _recorded_at(video: OpenVideo) -> str | None:
    tags = {name.lower(): text for name, text in (video.picture.metadata | video.container.metadata).items()}
    for name in _DATE_TAGS:
        with suppress(KeyError, ValueError, OverflowError):
            time = datetime.fromisoformat(tags[name].strip())
            if time.year not in _CLOCK_NOT_SET_YEARS:
                return f"{time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    return None
