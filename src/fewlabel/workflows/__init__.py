"""One function for each command: read, fit, evaluate, write.

Each takes the command's options as keywords, and returns what ``--json`` prints as a dataclass.
``lang`` is the language of its sentences, its report and its errors; the default is the system's.
"""

from fewlabel.workflows.clustering import cluster
from fewlabel.workflows.comparing import compare
from fewlabel.workflows.demonstration import demo
from fewlabel.workflows.evaluating import evaluate
from fewlabel.workflows.filling import fill
from fewlabel.workflows.predicting import predict
from fewlabel.workflows.starting import start

__all__ = ["cluster", "compare", "demo", "evaluate", "fill", "predict", "start"]
