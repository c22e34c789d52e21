"""Clustering guided by a few labels, or by pairs that belong together or apart."""

from fewlabel.cluster.agglomerative import ConstrainedAgglomerative
from fewlabel.cluster.constraints import Constraints, ContradictionError
from fewlabel.cluster.cop import COPKMeans
from fewlabel.cluster.metric import MetricLearner
from fewlabel.cluster.mpck import MPCKMeans
from fewlabel.cluster.pck import PCKMeans
from fewlabel.cluster.seeded import SeededKMeans
from fewlabel.cluster.spectral import ConstrainedSpectral

__all__ = [
    "COPKMeans",
    "ConstrainedAgglomerative",
    "ConstrainedSpectral",
    "Constraints",
    "ContradictionError",
    "MPCKMeans",
    "MetricLearner",
    "PCKMeans",
    "SeededKMeans",
]
