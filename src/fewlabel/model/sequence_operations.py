"""Fitted steps that read a row's whole sequence, as plain arrays."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from fewlabel.core import Array
from fewlabel.features.sequences import Sequences
from fewlabel.generative.chain import Chain


class SequenceOperation(ABC):
    """It takes a dense view of all rows of a table at once, so it cannot run in batches."""

    @abstractmethod
    def __call__(self, X: Array, sequences: Sequences) -> Array: ...


@dataclass(frozen=True)
class Neighbors(SequenceOperation):
    """The row before and the row after, each with one more column that says if there is none."""

    def __call__(self, X: Array, sequences: Sequences) -> Array:
        padded = np.zeros((len(X) + 1, X.shape[1] + 1), dtype=np.float32)
        padded[:-1, :-1], padded[-1, -1] = X, 1
        return np.hstack([padded[sequences.beside(offset)] for offset in (-1, 1)])


@dataclass(frozen=True)
class MovingMoments(SequenceOperation):
    """The mean and the standard deviation of the rows within each of ``radii`` steps."""

    radii: tuple[int, ...]

    def __call__(self, X: Array, sequences: Sequences) -> Array:
        powers = np.hstack([X, X**2])[sequences.order]
        sums = np.vstack([np.zeros(powers.shape[1]), powers.cumsum(axis=0)])
        blocks = []
        for radius in self.radii:
            starts, ends = sequences.window(radius)
            means, squares = np.hsplit((sums[ends] - sums[starts]) / (ends - starts)[:, None], 2)
            blocks += [means, np.sqrt(np.maximum(squares - means**2, 0))]
        return np.hstack(blocks, dtype=np.float32)


@dataclass(frozen=True)
class ChainPosterior(SequenceOperation):
    """A hidden Markov model's class probabilities, from each row's log emissions."""

    start: Array
    transitions: Array

    def __call__(self, X: Array, sequences: Sequences) -> Array:
        chain = Chain(self.start, self.transitions)
        posterior = chain.posterior(X[sequences.order], sequences.lengths)
        return np.asarray(posterior.states[sequences.places])
