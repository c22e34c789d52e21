import numpy as np
import polars as pl
import pytest

from fewlabel import AutoClassifier, InputError, load, save
from fewlabel.features import embeddings
from fewlabel.features.embeddings import Embedding

MODEL = "Xenova/all-MiniLM-L6-v2"


def test_vectors_do_not_depend_on_the_batch_and_are_cached(encoder_folder, tmp_path, monkeypatch):
    embed, texts = (
        Embedding(str(encoder_folder), ("t",)),
        ["a dog", "a much longer sentence about a puppy", None],
    )
    together = embed(pl.DataFrame({"t": texts}))
    monkeypatch.setenv("FEWLABEL_CACHE", str(tmp_path / "other"))
    np.testing.assert_allclose(embed(pl.DataFrame({"t": texts[:1]})), together[:1], atol=1e-5)
    monkeypatch.delattr(embeddings.SentenceEncoder, "_run")
    np.testing.assert_allclose(embed(pl.DataFrame({"t": texts[:1]})), together[:1], atol=1e-5)


def test_meaning_carries_to_words_that_no_label_has(encoder_folder, tmp_path):
    animals = ["dog", "cat", "horse", "cow", "sheep", "rabbit", "goat", "tiger", "wolf", "deer"]
    cities = [
        "Paris",
        "London",
        "Tokyo",
        "Berlin",
        "Madrid",
        "Rome",
        "Vienna",
        "Oslo",
        "Lisbon",
        "Dublin",
    ]
    texts = [f"we saw {word} today" for word in animals + cities]
    truth = np.repeat(["animal", "city"], 10)
    model = AutoClassifier(embed=MODEL, n_jobs=1).fit(
        texts, np.where(np.arange(20) % 10 < 5, truth, None)
    )
    assert (model.transduction_ == truth).all()
    save(model, tmp_path / "m.fewlabel")
    np.testing.assert_allclose(
        load(tmp_path / "m.fewlabel").predict_proba(texts), model.predict_proba(texts)
    )


def test_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(InputError, match="lacks model"):
        Embedding(str(tmp_path), ("t",))(pl.DataFrame({"t": ["x"]}))
