"""Methods that spread labels, values or features over a graph of nearest neighbors."""

from fewlabel.graph.classifiers import LabelPropagation, LabelSpreading, PoissonLearning
from fewlabel.graph.neighbors import NeighborIndex
from fewlabel.graph.regressor import GraphRegressor
from fewlabel.graph.smoother import GraphSmoother
from fewlabel.graph.weights import neighbor_graph

__all__ = [
    "GraphRegressor",
    "GraphSmoother",
    "LabelPropagation",
    "LabelSpreading",
    "NeighborIndex",
    "PoissonLearning",
    "neighbor_graph",
]
