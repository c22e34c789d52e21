from .classifiers import LabelPropagation, LabelSpreading, PoissonLearning
from .neighbors import NeighborIndex
from .regressor import GraphRegressor
from .smoother import GraphSmoother
from .weights import neighbor_graph

__all__ = [
    "GraphRegressor",
    "GraphSmoother",
    "LabelPropagation",
    "LabelSpreading",
    "NeighborIndex",
    "PoissonLearning",
    "neighbor_graph",
]
