"""One video, from Python, with no server."""

from pathlib import Path
from typing import Any

from vidsum_core.features.analyse import stored_analysis
from vidsum_core.features.analysis import Analysis
from vidsum_core.machine import Share
from vidsum_core.settings import FeatureOptions
from vidsum_core.video.source import SourceFile


def analyse(source: str | Path | SourceFile, options: FeatureOptions) -> Analysis:
    """A video's features and what goes with them, through the store."""
    return stored_analysis(SourceFile.of(source), options.feature_space(), options, Share())[1]
