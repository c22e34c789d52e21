"""A fitted model as a ZIP of JSON and plain arrays."""

from fewlabel.model_file.saved import Usage, load, load_with_usage, save

__all__ = ["Usage", "load", "load_with_usage", "save"]
