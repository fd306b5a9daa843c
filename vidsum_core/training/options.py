"""What a user can set about training. A setting left out takes its value from the recipe."""

from typing import Literal

from pydantic import Field

from vidsum_core.base.options import Options
from vidsum_core.models.settings import Kind, RecipeName


class TrainingOptions(Options):
    model: Kind = Field("linear", description="The model to train. Only acgan needs no labels.")
    recipe: RecipeName = Field("default", description="The paper's settings, or cheaper, tuned ones.")
    seed: int = Field(0, ge=0, lt=2**32, description="On a CPU, the same seed gives the same model.")
    device: Literal["auto", "cpu", "cuda"] = Field("auto", description="Where to train; auto prefers CUDA.")
    image_text: bool | None = Field(
        None, description="Learn from the image-text track. By default it is used if the data has it."
    )
    epochs: int | None = Field(None, ge=1, description="ADSum, ACGAN: passes over the videos.")
    learning_rate: float | None = Field(
        None,
        gt=0,
        le=10,
        description="ADSum, ACGAN: the step size. ACGAN's discriminator takes four times it.",
    )
    batch_size: int | None = Field(None, ge=1, le=4096, description="ADSum, ACGAN: clips in each step.")
    clip_length: int | None = Field(
        None, ge=2, le=2048, description="ADSum, ACGAN: samples in each training clip."
    )
    width: int | None = Field(
        None, ge=2, le=4096, description="ADSum: units in each LSTM. ACGAN: the width that it works in."
    )
    dropout: float | None = Field(
        None, ge=0, lt=1, description="ADSum, ACGAN: the share of the features hidden in each clip."
    )
    self_attention: bool | None = Field(None, description="ADSum, ACGAN: use self-attention.")
    attention_scale: int | None = Field(
        None, ge=1, le=255, description="ADSum: samples that self-attention compares."
    )
    kl_weight: float | None = Field(
        None, ge=0, le=1000, description="ADSum: λ, the weight of the distribution loss. 0 turns it off."
    )
    feature_selector: bool | None = Field(None, description="ACGAN: use the conditional feature selector.")
    selector_scores: bool | None = Field(
        None, description="ACGAN: score 1 for the samples that the selector picks, and 0 for the rest."
    )
    heads: int | None = Field(None, ge=1, le=64, description="ACGAN: attention heads.")
    ridge: float | None = Field(
        None, ge=1e-3, le=1e6, description="linear: the penalty. By default training picks it."
    )
    smoothing_seconds: float | None = Field(
        None, ge=0, le=600, description="linear: the scores' smoothing. By default training picks it."
    )

    @property
    def has_prior(self) -> bool:
        """Whether it starts from the untrained scores. acgan has no label that could lead it away from them."""
        return self.recipe == "default" and self.model != "acgan" and not self.selector_scores

    def training(self) -> "TrainingOptions":
        """These settings alone, without those that a subclass adds."""
        return TrainingOptions.checked(**self.model_dump(include=set(TrainingOptions.model_fields)))
