"""All that is said and drawn differently for each task, as one object for each."""

from fewlabel.report.wording.base import TaskWording
from fewlabel.report.wording.classes import ClassWording
from fewlabel.report.wording.numbers import NumberWording

__all__ = ["WORDING", "TaskWording"]

WORDING: dict[str, TaskWording] = {"classification": ClassWording(), "regression": NumberWording()}
"""By the name of the task."""
