import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import polars as pl
import pytest
from PIL import Image
from sklearn.datasets import load_digits, make_moons
from typer.testing import CliRunner

from fewlabel.cli import app
from fewlabel.errors import InputError
from fewlabel.features.encoders import find_encoder


@pytest.fixture(autouse=True, scope="session")
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FEWLABEL_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


@dataclass
class Problem:
    """Rows with their true labels, of which only those under `known` may be shown."""

    X: np.ndarray
    truth: np.ndarray
    known: np.ndarray

    @property
    def y(self):
        return np.where(self.known, self.truth, -1)

    def accuracy(self, predicted):
        return np.mean((predicted == self.truth)[~self.known])


def _first_of_each(truth, n):
    return np.isin(np.arange(len(truth)), [np.flatnonzero(truth == c)[:n] for c in set(truth)])


@pytest.fixture
def moons():
    X, truth = make_moons(400, noise=0.06, random_state=0)
    return Problem(X, truth, _first_of_each(truth, 2))


@pytest.fixture(scope="session")
def digits():
    X, truth = load_digits(return_X_y=True)
    rows = np.random.default_rng(0).permutation(len(X))[:900]
    return Problem(X[rows], truth[rows], np.arange(900) < 70)


@pytest.fixture
def blobs():
    """Two normal classes, three deviations apart along the first of ten columns."""
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=600)
    X = rng.normal(size=(600, 10))
    X[:, 0] += 3 * truth
    return Problem(X, truth, _first_of_each(truth, 6))


@pytest.fixture(params=[pd.DataFrame, pl.DataFrame], ids=["pandas", "polars"])
def frame_of(request):
    return request.param


@pytest.fixture(scope="session")
def customers():
    """A small business table whose `truth` depends on `spend` and `plan`; 60 rows have a label."""
    rng, n = np.random.default_rng(1), 240
    leaves = rng.random(n) < 0.4
    truth = pl.Series(np.where(leaves, "leaves", "stays"))
    return pl.DataFrame(
        {
            "id": [f"{number:06}" for number in range(n)],
            "spend": np.round(np.exp(rng.normal(7 + 1.2 * leaves, 0.6)), 2),
            "share": np.round(rng.random(n), 2),
            "plan": np.where(rng.random(n) < 0.2 + 0.6 * leaves, "monthly", "yearly"),
            "joined": (
                np.datetime64("2020-01-01") + rng.integers(2000, size=n).astype("m8[D]")
            ).astype(str),
            "status": truth.set(pl.Series(np.arange(n) % 4 > 0), None),
            "truth": truth,
        }
    )


@pytest.fixture
def encoder_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FEWLABEL_CACHE", str(tmp_path))
    try:
        return find_encoder("Xenova/all-MiniLM-L6-v2").folder()
    except InputError:
        pytest.skip("The sentence encoder cannot be downloaded")


@pytest.fixture
def table(customers, tmp_path):
    customers.drop("truth").write_csv(tmp_path / "t.csv")
    return tmp_path / "t.csv"


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command in `tmp_path`. It gives the JSON, or with `fails` the one line of error."""
    monkeypatch.chdir(tmp_path)
    for name in ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        monkeypatch.setenv(name, "1")

    def run(*words, fails=False, text=False):
        flags = ["--jobs", "1"] + ([] if text else ["--json", "--quiet"])
        result = CliRunner().invoke(app, [*map(str, words), *flags], catch_exceptions=False)
        assert result.exit_code == (2 if fails else 0), result.output
        if fails:
            assert (result.stdout, result.stderr.count("\n")) == ("", 1)
            return result.stderr
        return result.stdout if text else json.loads(result.stdout)

    return run


@pytest.fixture
def fill(cli):
    """`fewlabel fill` with the default blend and no report."""

    def run(path, *words, label="status", **options):
        return cli("fill", path, "--label", label, "--no-report", *words, **options)

    return run


TOPICS = {
    "billing": ["refund", "invoice", "charged", "price", "card", "payment", "receipt", "fee"],
    "delivery": ["parcel", "courier", "late", "tracking", "shipped", "address", "box", "driver"],
    "login": ["password", "account", "locked", "reset", "email", "code", "sign", "username"],
}


@pytest.fixture(scope="session")
def tickets():
    """Texts of three topics in shares of 3 : 2 : 1, each with a few of its topic's words."""
    rng = np.random.default_rng(0)
    truth = rng.choice(list(TOPICS), 360, p=[1 / 2, 1 / 3, 1 / 6])
    common = ["please", "help", "the", "today", "my", "again", "with", "order"]
    words = ([*rng.choice(TOPICS[topic], 3), *rng.choice(common, 4)] for topic in truth)
    return pl.DataFrame({"text": [" ".join(rng.permutation(w)) for w in words], "truth": truth})


@pytest.fixture(scope="session")
def image_model(tmp_path_factory):
    """A tiny DINOv2 with random weights, which still tells colors apart."""
    pytest.importorskip("sentence_transformers")
    import torch
    import transformers

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("tiny_dino")
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "image_size": 28}
    config = transformers.Dinov2Config(**sizes, initializer_range=0.2)
    transformers.Dinov2Model(config).save_pretrained(folder)
    settings = {"size": {"shortest_edge": 28}, "crop_size": {"height": 28, "width": 28}}
    settings["image_processor_type"] = "BitImageProcessor"
    (folder / "preprocessor_config.json").write_text(json.dumps(settings))
    return folder


@pytest.fixture
def photos(tmp_path):
    """A folder of noisy red and blue images, of which six of each are sorted into subfolders."""
    rng, folder = np.random.default_rng(0), tmp_path / "photos"
    for number in range(40):
        name, color = [("red", (200, 40, 40)), ("blue", (40, 40, 200))][number % 2]
        pixels = (color + rng.normal(0, 20, (30, 40, 3))).clip(0, 255).astype(np.uint8)
        (place := folder / (name if number < 12 else "")).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(place / f"{number:02}.png")
    return folder
