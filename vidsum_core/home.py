"""Where vidsum keeps its state."""

import os
from pathlib import Path

from platformdirs import user_data_path


def vidsum_home() -> Path:
    """`VIDSUM_HOME`, or the platform's data folder."""
    return Path(os.environ.get("VIDSUM_HOME") or user_data_path("vidsum")).expanduser().absolute()
