"""Pretrained networks that turn texts or images into vectors."""

from fewlabel.features.encoders.base import Encoder
from fewlabel.features.encoders.choice import AUTO, IMAGE_MODEL, find_encoder, text_model_for
from fewlabel.features.encoders.onnx_encoder import OnnxEncoder
from fewlabel.features.encoders.torch_encoder import TorchEncoder

__all__ = [
    "AUTO",
    "IMAGE_MODEL",
    "Encoder",
    "OnnxEncoder",
    "TorchEncoder",
    "find_encoder",
    "text_model_for",
]
