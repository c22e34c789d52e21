import json
import shutil

import numpy as np
import onnx
import polars as pl
import pytest
from onnx import TensorProto, helper, numpy_helper
from sklearn.preprocessing import normalize
from tokenizers import Tokenizer, models, pre_tokenizers

from fewlabel import AutoClassifier, InputError, load, save
from fewlabel.features.embeddings import embed_texts
from fewlabel.features.encoders import OnnxEncoder, TorchEncoder, choice, find_encoder, onnx_encoder

MODEL = "Xenova/all-MiniLM-L6-v2"
WORDS = ["?", "query", "refund", "parcel", "password", "late", "card"]
POSITIONS = np.random.default_rng(9).normal(size=(20, 4)).astype(np.float32)


def tiny_model(folder, seed=0, **settings):
    """A token's state is its word's vector plus its position's. The weights lie in another file."""
    folder.mkdir(exist_ok=True)
    tokenizer = Tokenizer(models.WordLevel({word: at for at, word in enumerate(WORDS)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    words = np.random.default_rng(seed).normal(size=(len(WORDS), 4)).astype(np.float32)
    graph = helper.make_graph(
        [
            helper.make_node("Gather", ["words", "input_ids"], ["a"]),
            helper.make_node("Gather", ["positions", "position_ids"], ["b"]),
            helper.make_node("Add", ["a", "b"], ["states"]),
        ],
        "tiny",
        [
            helper.make_tensor_value_info(name, TensorProto.INT64, ["n", "t"])
            for name in ("input_ids", "position_ids")
        ],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, ["n", "t", 4])],
        [numpy_helper.from_array(words, "words"), numpy_helper.from_array(POSITIONS, "positions")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    (folder / "w.bin").unlink(missing_ok=True)
    onnx.save(
        model, folder / "model.onnx", save_as_external_data=True, location="w.bin", size_threshold=0
    )
    (folder / "1_Pooling").mkdir(exist_ok=True)
    for name, content in settings.items():
        file = "1_Pooling/config.json" if name == "pooling" else f"{name}.json"
        (folder / file).write_text(json.dumps(content))
    return words


def embedded(model, texts, n_jobs=1):
    return embed_texts(find_encoder(str(model)), texts, n_jobs)


@pytest.mark.parametrize(
    ("pooling", "pool"),
    [
        ({}, lambda states: states.mean(axis=0)),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda s: s[0]),
        ({"pooling_mode": "max"}, lambda states: states.max(axis=0)),
        ({"pooling_mode_lasttoken": True}, lambda states: states[-1]),
        ({"pooling_mode_weightedmean_tokens": True}, lambda s: (1 + np.arange(len(s))) @ s),
    ],
)
def test_a_models_own_pooling_prompt_and_length_are_used(tmp_path, pooling, pool):
    words = tiny_model(
        tmp_path,
        pooling=pooling,
        sentence_bert_config={"max_seq_length": 3},
        config_sentence_transformers={"prompts": {"q": "query "}, "default_prompt_name": "q"},
    )
    expected = [pool(words[ids] + POSITIONS[: len(ids)]) for ids in ([1, 2], [1, 3, 5])]
    found = embedded(tmp_path, ["refund", "parcel late card card"])
    np.testing.assert_allclose(found, normalize(expected), atol=1e-6)


def test_vectors_are_cached_but_never_shared_by_other_weights(tmp_path, monkeypatch):
    first, second = tmp_path / "a", tmp_path / "b"
    for seed, folder in enumerate((first, second)):
        tiny_model(folder, seed)
    assert (first / "model.onnx").read_bytes() == (second / "model.onnx").read_bytes()
    vectors = embedded(first, ["card late"])
    assert not np.allclose(embedded(second, ["card late"]), vectors)
    monkeypatch.setattr(OnnxEncoder, "encode", None)
    np.testing.assert_array_equal(embedded(first, ["card late"]), vectors)


def test_weights_in_another_file_are_fetched_and_jobs_set_the_threads(tmp_path, monkeypatch):
    tiny_model(hub := tmp_path / "hub", seed=5)
    (local := tmp_path / "local").mkdir()

    def snapshot_download(model, allow_patterns, local_files_only):
        for name in allow_patterns:
            if (hub / name).is_file():
                shutil.copy(hub / name, local)
        return local

    monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot_download)
    assert embedded("some/name", ["late"], n_jobs=3).shape == (1, 4)
    _, session = onnx_encoder._open(local, OnnxEncoder.digest_of(local), 256, 3)
    assert session.get_session_options().intra_op_num_threads == 3


def test_a_saved_model_notices_another_encoder_and_follows_a_moved_one(cli, tickets, tmp_path):
    tiny_model(folder := tmp_path / "encoder")
    y = tickets["truth"].set(pl.Series(np.arange(len(tickets)) >= 30), None)
    tickets.with_columns(truth=y).head(90).write_csv("t.csv")
    result = cli("fill", "t.csv", "--label=truth", "--embed", folder, "--save=m", "--no-report")
    assert result["encoders"] == ["encoder"]
    shutil.copytree(folder, "moved")
    tiny_model(folder, seed=1)
    assert "not the encoder" in cli("predict", "m", "t.csv", "--out=o.csv", fails=True)
    cli("predict", "m", "t.csv", "--out=o.csv", "--embed=moved")
    filled, predicted = (pl.read_csv(name) for name in ("t.filled.csv", "o.csv"))
    assert predicted["truth_filled"].equals(filled["truth_filled"])


@pytest.mark.usefixtures("encoder_folder")
def test_meaning_carries_from_the_class_names_alone(tmp_path):
    animals = ["dog", "cat", "horse", "cow", "sheep", "rabbit", "goat", "tiger", "wolf", "deer"]
    cities = ["Paris", "London", "Tokyo", "Berlin", "Madrid", "Rome", "Vienna", "Oslo", "Lisbon"]
    texts = [f"we saw {word} today" for word in animals + cities]
    model = AutoClassifier(embed=MODEL, classes=["animal", "city"], n_jobs=1)
    model.fit(texts, [None] * len(texts))
    assert model.transduction_.tolist() == ["animal"] * 10 + ["city"] * 9
    assert model.accuracy_ is None
    save(model, tmp_path / "m")
    np.testing.assert_allclose(
        load(tmp_path / "m").predict_proba(texts), model.predict_proba(texts)
    )


def test_both_runtimes_give_one_models_vectors(encoder_folder):
    pytest.importorskip("sentence_transformers")
    texts = ["a dog", "a much longer sentence about a puppy", ""]
    on_torch = TorchEncoder.fetch("sentence-transformers/all-MiniLM-L6-v2")
    found = embed_texts(on_torch, texts, 1)
    np.testing.assert_allclose(found, embedded(encoder_folder, texts), atol=5e-3)


def test_code_that_comes_with_a_model_is_not_run(image_model, tmp_path):
    shutil.copytree(image_model, folder := tmp_path / "model")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Module: pass")
    modules = [{"idx": 0, "name": "0", "path": "", "type": "own.Module"}]
    (folder / "modules.json").write_text(json.dumps(modules))
    with pytest.raises(InputError, match="cannot encode"):
        embedded(folder, ["a"])
    assert not (tmp_path / "ran").exists()


def test_auto_goes_by_the_language_and_by_what_is_installed(tickets, monkeypatch):
    monkeypatch.setattr(TorchEncoder, "is_installed", lambda: True)
    english = tickets["text"].to_list()
    assert choice.text_model_for(english) == choice.ENGLISH_MODEL
    assert choice.text_model_for(english * 100) == choice.LIGHT_ENGLISH_MODEL
    assert choice.text_model_for([*english, *["送餐太慢了"] * 200]) == choice.MULTILINGUAL_MODEL
    monkeypatch.setattr(TorchEncoder, "is_installed", lambda: False)
    assert choice.text_model_for(english) == choice.ONNX_ENGLISH_MODEL
    with pytest.raises(InputError, match=r"\[encoders\]"):
        find_encoder(choice.IMAGE_MODEL, for_images=True)


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(InputError, match="lacks model"):
        find_encoder(str(tmp_path))


def test_nothing_is_downloaded_unasked_and_the_summary_offers_it(fill, tickets, monkeypatch):
    monkeypatch.delattr("fewlabel.features.encoders.hub._snapshot")
    y = tickets["truth"].set(pl.Series(np.arange(len(tickets)) >= 30), None)
    tickets.with_columns(truth=y).head(90).write_csv("t.csv")
    assert "--embed auto" in fill("t.csv", label="truth", text=True)


@pytest.mark.usefixtures("encoder_folder")
def test_a_hidden_label_does_not_name_its_own_class():
    words = ["dog", "rain", "piano", "soup", "train", "tennis", "doctor", "bank"]
    texts = [f"{lead} {word}" for lead in ("about the", "my", "one more", "that") for word in words]
    y = [*words, *words[:4], *[None] * 20]
    held_out = AutoClassifier(embed=MODEL, n_jobs=1).fit(texts, y).held_out_
    is_right = held_out.predicted.argmax(axis=1) == held_out.truth
    assert not is_right[np.isin(held_out.rows, range(4, 8))].any()
