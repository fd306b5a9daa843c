"""What a retraining learns from, and whether that has changed."""

from vidsum_core.archive.labels import read_labels
from vidsum_core.base.keys import key_of
from vidsum_core.base.options import listed
from vidsum_core.datasets.options import UNLABELLED_SAMPLE, DatasetOptions
from vidsum_core.datasets.values import Dataset
from vidsum_core.outputs.stored_marks import marked_contents, read_marks
from vidsum_core.store.space import FeatureSpace
from vidsum_core.training.run_options import RetrainOptions


def material_for(
    options: RetrainOptions, space: FeatureSpace, champion_reads_views: bool = False
) -> DatasetOptions | None:
    """The data set to build, or None if the model needs labels and nobody has given any yet."""
    has_labels = any(
        read_labels(path) or any(read_marks(path, content).ranges for content in marked_contents(path))
        for path in listed(options.labels)
    )
    if options.model != "acgan":
        if not has_labels:
            return None
        unlabelled = 0
    else:
        unlabelled = UNLABELLED_SAMPLE if options.unlabelled_videos is None else options.unlabelled_videos
    return DatasetOptions.checked(
        **options.model_dump(include=set(DatasetOptions.model_fields))
        | space.model_dump(include={"backbone", "input_size", "sampling"})
        | {"labels": options.labels if has_labels else [], "unlabelled_videos": unlabelled}
        | {"image_text": options.image_text or champion_reads_views}
    )


def inputs_key(dataset: Dataset, options: RetrainOptions) -> str:
    """Equal keys mean that nothing changed. The champion is no part of it, so a rollback is not undone."""
    return key_of(dataset.fingerprint, options.shaping())
