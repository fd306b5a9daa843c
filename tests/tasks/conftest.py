import pytest

from tests.datasets.made import field_file
from vidsum.tasks.training import read_training_data, train_and_register
from vidsum_core.training.run_options import TrainOptions


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    return field_file(tmp_path_factory.mktemp("data") / "made.h5", 6)


@pytest.fixture(scope="session")
def train(dataset):
    """Into the registry that the session shares, since making one takes seconds: use a name of your own."""

    def train(name, on_epoch=lambda *_: None, **settings):
        usual = {"dataset": dataset, "name": name, "model": "linear", "held_out_share": 0.5}
        options = TrainOptions.checked(**usual | settings)
        return train_and_register(read_training_data(options), options, on_epoch, options.out)

    return train
