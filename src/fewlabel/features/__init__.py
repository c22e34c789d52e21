"""Columns to numbers."""

from fewlabel.features.columns import Column, Encoding, Parsed, Role
from fewlabel.features.encoder import TableEncoder
from fewlabel.features.frame import as_frame
from fewlabel.features.scaling import Scaler

__all__ = ["Column", "Encoding", "Parsed", "Role", "Scaler", "TableEncoder", "as_frame"]
