from .clustering import cluster
from .comparing import compare
from .demonstration import demo
from .evaluating import evaluate
from .filling import fill
from .predicting import predict
from .starting import start

__all__ = ["cluster", "compare", "demo", "evaluate", "fill", "predict", "start"]
