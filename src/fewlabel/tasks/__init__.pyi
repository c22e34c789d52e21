from .classification import Classification
from .regression import Regression
from .task import Findings, Request, Task

__all__ = ["Classification", "Findings", "Regression", "Request", "Task"]
