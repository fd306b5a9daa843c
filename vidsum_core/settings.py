"""The settings of a summary or a reel. Light to import."""

import re
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from vidsum_core.base.budget import Budget
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.machine import vidsum_home
from vidsum_core.base.options import Options, listed
from vidsum_core.base.text import printable
from vidsum_core.base.urls import is_url, without_credentials
from vidsum_core.media import ADAPTIVE
from vidsum_core.media.source import SourceFile
from vidsum_core.store.space import FeatureSpace

DEFAULT_BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
DEFAULT_INPUT_SIZE = 160
# A backbone that is named without a size. Any other takes its own.
_INPUT_SIZES = {DEFAULT_BACKBONE: DEFAULT_INPUT_SIZE, "resnet18.a1_in1k": 96}
STALL_SECONDS = 180
IMAGE_TEXT_SCORER = "siglip"
TIMELINES = ("otio", "edl", "xml")
EXPORTS = (*TIMELINES, "fcpxml", "vtt", "csv")
_PATH_MAP = re.compile(r"(.+?)=((?:[/\\]|[A-Za-z]:).*)")


def _model_name(name: str) -> str:
    """A folder becomes absolute. Anything else must look like a name on the hub."""
    if name and (folder := Path(name).expanduser()).is_dir():
        return str(folder.resolve())
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise ValueError(f"there is no model {name!r}: give a folder, or a name such as openai/whisper-base")
    return name


ImageTextModelName = Annotated[
    str,
    AfterValidator(_model_name),
    Field(
        description="The SigLIP model that knows what pictures show: a name on huggingface.co, or a folder."
    ),
]
DEFAULT_IMAGE_TEXT_MODEL = "google/siglip-base-patch16-224"


class FeatureOptions(Options):
    backbone: str | None = Field(
        None,
        description=f"Any timm model by name, or googlenet. By default the model's own, or else {DEFAULT_BACKBONE}.",
    )
    weights: Path | None = Field(
        None,
        description="The backbone's weights as a local .safetensors file, or torchvision's GoogLeNet file.",
    )
    input_size: int | None = Field(
        None,
        ge=32,
        le=1024,
        description=f"The side, in pixels, of the square that the backbone sees. By default {DEFAULT_INPUT_SIZE} "
        "for the default backbone, 96 for resnet18.a1_in1k, and any other backbone's own.",
    )
    sampling: str | None = Field(
        None,
        description="adaptive, which decodes between keyframes only where something may hide; "
        "samples a second, from 0.1 to 30; or keyframes for a quick scan. "
        "By default the model's own, or else adaptive.",
    )
    decoder: Literal["pyav", "decord"] = Field("pyav", description="The library that decodes for analysis.")
    device: Literal["auto", "cpu", "cuda"] = Field(
        "auto", description="Where networks run; auto prefers CUDA. With cpu, no hardware encodes either."
    )
    store: Path | None = Field(None, description="The feature store's folder. By default VIDSUM_HOME/store.")
    sound_tracks: str = Field(
        "auto",
        description="The sound tracks to hear: numbers from 1 such as 1,3, or all. "
        "auto mixes those that play together, and leaves out other languages and commentary.",
    )

    @field_validator("sound_tracks", mode="before")
    @classmethod
    def _canonical_sound_tracks(cls, value: object) -> str:
        words = " ".join(map(str, listed(value))).lower().replace(",", " ").split()
        if words in (["auto"], ["all"]):
            return words[0]
        if not words or not all(word.isdecimal() and int(word) for word in words):
            raise ValueError(f"sound tracks {value!r} must be auto, all, or numbers from 1 such as 1,3")
        return ",".join(map(str, sorted({int(word) for word in words})))

    @field_validator("sampling", mode="before")
    @classmethod
    def _canonical_sampling(cls, value: object) -> str | None:
        text = str(value).strip().lower()
        if value is None or text in (ADAPTIVE, "keyframes"):
            return None if value is None else text
        try:
            if 0.1 <= float(text) <= 30:
                return f"{float(text):g}"
        except ValueError:
            pass
        raise ValueError(
            f"sampling {value!r} must be adaptive, keyframes, or a number of samples a second from 0.1 to 30"
        )

    @field_validator("weights", "store", "marks", check_fields=False)
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()

    @property
    def store_folder(self) -> Path:
        return self.store or vidsum_home() / "store"

    def feature_space(self, trained_in: FeatureSpace | None = None) -> FeatureSpace:
        """The space that these settings ask for. What they leave open comes from a model's space."""
        base = trained_in or FeatureSpace(
            backbone=DEFAULT_BACKBONE, input_size=DEFAULT_INPUT_SIZE, sampling=ADAPTIVE
        )
        backbone = self.backbone or base.backbone
        size = _INPUT_SIZES.get(backbone)
        return FeatureSpace(
            backbone=backbone,
            weights=_weights_name(self.weights),
            input_size=self.input_size or (base.input_size if backbone == base.backbone else size),
            sampling=self.sampling or base.sampling,
        )


class SummaryOptions(FeatureOptions):
    budget: str = Field(
        "15%",
        description="The longest summary: a share of the video such as 15%, or a duration such as 90s or 2m.",
    )
    model: str = Field(
        "salience",
        description=f"The scorer: salience, {IMAGE_TEXT_SCORER}, a model folder, or a registry URI such as "
        "models:/vidsum@champion.",
    )
    about: str | None = Field(None, description="Prefer what shows or says this subject, in plain words.")
    transcribe: bool = Field(False, description="Turn speech into words, for videos that have no subtitles.")
    index: bool = Field(False, description="Also index the pictures now, so that a later search is quick.")
    image_text_model: ImageTextModelName = DEFAULT_IMAGE_TEXT_MODEL
    speech_model: Annotated[str, AfterValidator(_model_name)] = Field(
        "openai/whisper-small",
        description="The Whisper model for --transcribe: a name on huggingface.co, or a folder.",
    )
    marks: Path | None = Field(
        None,
        description="A CSV of video,start,end,score, whose scores are keep and drop, or 1 and 0. "
        "Its ranges join the marks in the output folder.",
    )
    video: bool = Field(
        True,
        description="Write summary.mp4. With --no-video, an earlier one stays only if it shows the chosen parts.",
    )
    lossless: bool = Field(False, description="Copy the streams from keyframes instead of encoding.")
    keyframes: bool = Field(
        False, description="Also write a full-size still of each part, named by its time."
    )
    redo: bool = Field(
        False, description="Make finished summaries again. Without it, those by an earlier method are kept."
    )
    exports: str = Field(
        ",".join(EXPORTS), description="Timelines and lists to write, with commas between, or none."
    )
    path_map: list[str] = Field(
        [],
        description="A folder of sources, and its path on the editor's machine, for timelines: "
        "/mnt/footage=/Volumes/footage. Can be repeated.",
    )

    @field_validator("path_map", mode="before")
    @classmethod
    def _canonical_path_map(cls, value: str | list[str]) -> list[str]:
        return [
            f"{without_credentials(here) if is_url(here) else Path(here).expanduser().resolve()}={there}"
            for here, there in map(split_path_map, listed(value))
        ]

    @field_validator("about")
    @classmethod
    def _canonical_about(cls, text: str | None) -> str | None:
        if text and not any(map(str.isalnum, text)):
            raise ValueError(f'about {text!r} names no subject: give words, such as "a dog on the beach"')
        return printable(" ".join(text.split())) if text else None

    @field_validator("budget", mode="before")
    @classmethod
    def _canonical_budget(cls, value: object) -> str:
        return str(Budget.parse(str(value)))

    @field_validator("exports", mode="before")
    @classmethod
    def _canonical_exports(cls, value: object) -> str:
        text = " ".join(map(str, listed(value)))
        names = set(text.lower().replace(",", " ").split()) - {"none"}
        if unknown := names - set(EXPORTS):
            raise ValueError(f"there is no export {min(unknown)!r}: choose from {', '.join(EXPORTS)} or none")
        return ",".join(name for name in EXPORTS if name in names) or "none"

    @property
    def needs_views(self) -> bool:
        return self.index or self.about is not None or self.model.lower() == IMAGE_TEXT_SCORER

    @property
    def large_models(self) -> int:
        """How many of SigLIP and Whisper a worker holds."""
        return self.needs_views + self.transcribe

    @property
    def meaning_settings(self) -> dict[str, Any]:
        """Those of the settings on words and subjects that shape the summary. By default, none does."""
        uses_views = self.about is not None or self.model.lower() == IMAGE_TEXT_SCORER
        used = {"about": self.about, "image_text_model": uses_views}
        used |= {"transcribe": self.transcribe, "speech_model": self.transcribe}
        return self.model_dump(include={name for name, is_used in used.items() if is_used})

    @property
    def export_formats(self) -> list[str]:
        return [name for name in EXPORTS if name in self.exports.split(",")]


class SourceOptions(Options):
    source: str | list[str] = Field(
        description="Videos, folders of them, or URLs such as s3://bucket/folder."
    )
    include: list[str] = Field(
        [], description="Take only videos whose name or path matches this pattern. Can be repeated."
    )
    exclude: list[str] = Field(
        [], description="Leave out videos whose name or path matches this pattern. Can be repeated."
    )
    workers: int | None = Field(
        None, ge=1, le=512, description="Videos at a time. By default one a core, as far as memory allows."
    )
    cluster: str | None = Field(None, description="The address of an existing Dask scheduler to work on.")
    stall_seconds: float = Field(
        STALL_SECONDS,
        ge=1,
        description="A video that makes no progress for this long has hung, and is stopped.",
    )

    @property
    def sources(self) -> list[str]:
        return listed(self.source)


class ExtractOptions(FeatureOptions, SourceOptions):
    pass


class OutOptions(SummaryOptions, SourceOptions):
    out: Path = Field(description="The folder for the results.")

    @field_validator("out")
    @classmethod
    def _local_folder(cls, path: Path) -> Path:
        if len(path.parts[0] if path.parts else "") > 2 and path.parts[0].endswith(":"):
            raise ValueError("out must be a local or mounted folder, not a URL")
        if path.suffix.lower() == ".mp4" and not path.is_dir():
            raise ValueError(f"out is a folder, which gets a summary.mp4 for each video: try {path.stem!r}")
        return path.expanduser().resolve()


class ArchiveOptions(OutOptions):
    retry_failed: bool = Field(
        False, description="Try again the files that failed before and have not changed."
    )


class ReelOptions(OutOptions):
    budget: str = Field(
        "2m",
        description="The longest film: a duration such as 90s or 2m, or a share of all the footage such as 5%.",
    )
    name: str = Field(
        "reel", description="What the film and its files are called. A folder can hold several."
    )
    size: str | None = Field(
        None,
        description="The film's width and height, such as 1920x1080. By default that of most of its clips.",
    )
    video: bool = Field(True, description="Write the film. With --no-video, only its page and timelines.")
    redo: bool = Field(False, description="Choose and encode again, though nothing has changed.")
    NOT_OFFERED: ClassVar = ("lossless", "keyframes")  # a reel is always encoded, and has no stills beside it

    @field_validator("name")
    @classmethod
    def _file_name(cls, name: str) -> str:
        name = name.strip().removesuffix(".mp4")
        if not re.fullmatch(r'[^.\x00-\x1f/\\:*?"<>|][^\x00-\x1f/\\:*?"<>|]{0,49}', name):
            raise ValueError(
                f"name {name!r} must be a plain file name of up to 50 characters, such as holiday"
            )
        if name.lower() == "index":
            raise ValueError("index.html lists the summaries: choose another name")
        return name

    @field_validator("size")
    @classmethod
    def _canonical_size(cls, size: str | None) -> str | None:
        sides = re.fullmatch(r"\s*(\d+)\s*[xX×:]\s*(\d+)\s*", size or "")
        if size and not (
            sides and all(16 <= int(side) <= 8192 and int(side) % 2 == 0 for side in sides.groups())
        ):
            raise ValueError(f"size {size!r} must be two even numbers from 16 to 8192, such as 1920x1080")
        return f"{int(sides[1])}x{int(sides[2])}" if sides else None

    @model_validator(mode="after")
    def _offered(self) -> Self:
        if name := next((name for name in self.NOT_OFFERED if getattr(self, name)), None):
            raise ValueError(f"{name} is for summaries, and a reel has no such setting")
        return self


def split_path_map(text: str) -> tuple[str, str]:
    if not (found := _PATH_MAP.fullmatch(text)):
        raise ValueError(
            f"path map {without_credentials(text)!r} must be a folder, =, and an absolute path, "
            "such as /mnt/footage=/Volumes/footage or /mnt/footage=Z:/footage"
        )
    return found[1], found[2]


def _weights_name(weights: Path | None) -> str:
    if weights is None:
        return "pretrained"
    if not weights.is_file():
        raise VidsumError(f"there is no weights file {weights}")
    return SourceFile.of(weights).content_hash()
