from .classification import Classification
from .regression import Regression
from .task import Findings, FindingsRequest, Task

__all__ = ["Classification", "Findings", "FindingsRequest", "Regression", "Task"]
