from .archive import read_model
from .estimators import load, save
from .saved import SavedModel, Usage

__all__ = ["SavedModel", "Usage", "load", "read_model", "save"]
