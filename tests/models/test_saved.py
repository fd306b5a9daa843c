import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from tests.training.planted import brief, planted, videos
from vidsum_core.base.errors import VidsumError
from vidsum_core.models.card import read_card
from vidsum_core.models.saved import load_model
from vidsum_core.models.settings import KINDS
from vidsum_core.store.space import FeatureSpace
from vidsum_core.training.fit import fit


@pytest.fixture
def folder(tmp_path):
    fit(videos(2), [], brief("linear")).save(tmp_path)
    return tmp_path


def edit_card(folder, change):
    card = json.loads((folder / "model.json").read_text())
    change(card)
    (folder / "model.json").write_text(json.dumps(card))


def python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_model_gives_the_same_scores(kind, tmp_path):
    model, features = fit(videos(2), [], brief(kind)), planted(9).features
    model.save(tmp_path / "model")
    assert {path.name for path in (tmp_path / "model").iterdir()} == {"model.json", "model.safetensors"}
    assert read_card(tmp_path / "model") == model.card
    assert np.array_equal(load_model(tmp_path / "model").score(features), model.score(features))


def test_the_fingerprint_follows_weights_and_settings_but_not_names():
    def fingerprint(train, **settings):
        return fit(train, [], brief("linear", **{"smoothing_seconds": 0} | settings)).card.fingerprint

    assert fingerprint(videos(2)) == fingerprint([replace(each, name="other") for each in videos(2)])
    assert (
        len({fingerprint(videos(2)), fingerprint(videos(3)), fingerprint(videos(2), smoothing_seconds=1)})
        == 3
    )


def test_other_features_are_refused_by_name(folder):
    with pytest.raises(VidsumError, match="from external:planted, and these come from resnet18, 2 samples"):
        load_model(folder).score(replace(planted(0).features, space=FeatureSpace(backbone="resnet18")))
    with pytest.raises(VidsumError, match="reads 12 features a sample, and these have 5"):
        load_model(folder).score(planted(0, width=5).features)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model.json").unlink(), "name a folder that `vidsum train` wrote"),
        (lambda folder: (folder / "model.json").write_text("[1"), "model.json is damaged"),
        (lambda folder: edit_card(folder, lambda card: card.pop("space")), "model.json is damaged"),
        (lambda folder: edit_card(folder, lambda card: card.update(format_version=99)), "upgrade vidsum"),
        (lambda folder: (folder / "model.safetensors").unlink(), "model.safetensors is missing"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"other"), "damaged or another model's"),
    ],
)
def test_a_damaged_folder_is_refused(folder, damage, message):
    damage(folder)
    with pytest.raises(VidsumError, match=message):
        load_model(folder)


def test_edited_settings_that_do_not_fit_the_weights_are_refused(tmp_path):
    fit(videos(2), [], brief("adsum-m")).save(tmp_path)
    edit_card(tmp_path, lambda card: card["settings"].update(width=9))
    with pytest.raises(VidsumError, match="do not fit its weights"):
        load_model(tmp_path).score(planted(0).features)


SCORE = """
import sys, numpy as np
from vidsum_core.store.features import Features
from vidsum_core.models.saved import load_model

model = load_model(sys.argv[1])

def video(length):
    directions = np.empty((length, model.card.feature_width), np.float16)
    directions[:] = np.random.default_rng(0).normal(size=directions.shape[1]) / 32
    return Features(np.arange(length) / 2, directions, np.ones(length, np.float32), model.card.space)

model.score(video(10))
"""


def test_linear_scores_without_torch(folder):
    assert python(SCORE + "print('torch' in sys.modules)", folder) == "False"


PEAK = """
import re
def peak_megabytes():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
features = video(72_000)
before = peak_megabytes()
assert np.isfinite(model.score(features)).sum() == 72_000
print(peak_megabytes() - before)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
@pytest.mark.parametrize(
    ("kind", "settings"),
    [("linear", {}), ("adsum-a", {"recipe": "default", "clip_length": 48}), ("acgan", {"heads": 1})],
)
def test_ten_hours_take_less_memory_than_one_full_precision_copy(kind, settings, tmp_path):
    fit(videos(2, width=1024), [], brief(kind, **settings)).save(tmp_path)
    assert float(python(SCORE + PEAK, tmp_path)) < 150  # the copy would be 281
