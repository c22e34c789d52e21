"""Which model to use, and which runtime for it."""

import re
from collections.abc import Sequence
from pathlib import Path

from fewlabel.errors import InputError
from fewlabel.features.encoders.base import Encoder
from fewlabel.features.encoders.onnx_encoder import OnnxEncoder
from fewlabel.features.encoders.torch_encoder import TorchEncoder
from fewlabel.messages import Message

AUTO = "auto"
IMAGE_MODEL = "facebook/dinov2-small"
ENGLISH_MODEL = "sentence-transformers/all-mpnet-base-v2"
LIGHT_ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ONNX_ENGLISH_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_ENGLISH_WORDS = {"the", "and", "of", "to", "for", "with", "you", "my", "it", "this", "that", "not"}
_ENGLISH_WORD_SHARE = 0.04  # English prose has about 0.15, and headlines and chat half of that
_OTHER_LETTER_SHARE = 0.02
_MANY_TEXTS = 20_000  # the light model is several times as fast, and errs a little more
_SAMPLED_TEXTS = 2_000


def text_model_for(texts: Sequence[str]) -> str:
    """A good model for the language of these texts."""
    if not is_english(texts):
        return MULTILINGUAL_MODEL
    if not TorchEncoder.is_installed():
        return ONNX_ENGLISH_MODEL
    return ENGLISH_MODEL if len(texts) <= _MANY_TEXTS else LIGHT_ENGLISH_MODEL


def is_english(texts: Sequence[str]) -> bool:
    """Whether nearly all letters are ASCII, and the commonest English words are common.

    >>> [is_english([text]) for text in ("Where is my card?", "Wo ist die Karte?", "我的卡 to go")]
    [True, False, False]
    """
    sample = " ".join(texts[:: len(texts) // _SAMPLED_TEXTS + 1]).lower()
    words = re.findall(r"[^\W\d_]+", sample)
    letters = "".join(words)
    n_other_letters = sum(not letter.isascii() for letter in letters)
    n_english_words = sum(word in _ENGLISH_WORDS for word in words)
    is_ascii = n_other_letters <= _OTHER_LETTER_SHARE * len(letters)
    return is_ascii and n_english_words >= _ENGLISH_WORD_SHARE * len(words)


def find_encoder(model: str, *, for_images: bool = False) -> Encoder:
    """The named model, downloaded if need be, on the lightest runtime that it has weights for."""
    kinds: list[type[Encoder]] = [TorchEncoder] if for_images else [OnnxEncoder, TorchEncoder]
    for kind in kinds:
        if kind.is_installed() and (encoder := kind.fetch(model)):
            return encoder
    if missing := [kind for kind in kinds if not kind.is_installed()]:
        has_weights = [kind for kind in missing if kind.files(Path(model))]
        if has_weights or not Path(model).is_dir():
            raise InputError(Message("extra_missing", extra=(has_weights or missing)[-1].extra))
    if for_images:
        raise InputError(Message("no_image_model", model=model))
    raise InputError(Message("encoder_incomplete", folder=model))
