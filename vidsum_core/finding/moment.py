"""What a search finds."""

from vidsum_core.editing.summary import Span


class Moment(Span, frozen=True):
    """Its score lies between 0 and 1."""

    source: str  # an absolute path, or a URL without credentials
    folder: str  # the video's results, under the folder that was searched; its source if it has no summary
    still_seconds: float  # the picture that shows it best
    said: str = ""  # the sentence, if it was found in speech
