"""Exact inference in a Markov chain of hidden states, for many sequences at once.

The recursions are Rabiner's (1989), rescaled at every step. One NumPy call advances all sequences.
A long one is cut into pieces that advance together too, once the product of each piece's matrices
has shown in what state it begins (Särkkä and García-Fernández, 2021). So ``n`` steps take about
``√n`` calls, however they are split into sequences.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import isqrt
from typing import Self

import numpy as np

from fewlabel.core import Array

_LEAST_CHANCE = 1e-100  # of a transition, so that no observation is impossible
_SHORTEST_PIECE = 64
_BATCH_CELLS = 1_000_000


@dataclass(frozen=True)
class Posterior:
    """What the observations say of the states.

    Attributes
    ----------
    states : array of shape (n_steps, n_states), the probability of each state at each step
    transitions : array of shape (n_states, n_states), the expected count of each transition
    log_likelihood : that of all sequences together
    """

    states: Array
    transitions: Array
    log_likelihood: float


@dataclass(frozen=True)
class Chain:
    """The probability of each first state, and of each state after each other.

    Its methods take ``log p(observation | state)`` of shape (n_steps, n_states), and the
    ``lengths`` of the sequences that lie end to end in it.
    """

    start: Array
    transitions: Array

    def posterior(
        self, log_emissions: Array, lengths: Array, weights: Array | None = None
    ) -> Posterior:
        """The forward-backward algorithm. A transition counts by the weight of its second step."""
        emissions, log_scale = _rescaled(log_emissions)
        start, transitions = self._floored()
        forward = _SUM_PRODUCT.messages(emissions, lengths, start, transitions)
        backward = _SUM_PRODUCT.messages(
            emissions, lengths, np.ones_like(start), transitions.T, reverse=True
        )

        # In place, since on long sequences new arrays cost more than the arithmetic.
        filtered = np.multiply(forward, emissions, out=forward)
        evidence = _row_sums(filtered)
        filtered /= evidence
        arriving = np.multiply(emissions, backward, out=emissions)
        states = np.multiply(backward, filtered, out=backward)
        overlap = _row_sums(states)
        states /= overlap

        arriving *= (1 if weights is None else weights[:, None]) / (evidence * overlap)
        arriving[first_steps(lengths)] = 0
        counts = transitions * (filtered[:-1].T @ arriving[1:])
        return Posterior(states, counts, float(np.log(evidence).sum() + log_scale))

    def viterbi(self, log_emissions: Array, lengths: Array) -> tuple[float, Array]:
        """The likeliest path of states, after its log probability with the observations."""
        emissions, _ = _rescaled(log_emissions)
        start, transitions = self._floored()
        best_so_far = _MAX_PRODUCT.messages(emissions, lengths, start, transitions) * emissions
        # For each step, its best state by the state of the next step.
        pointers = np.concatenate([ways.argmax(axis=2) for ways in _ways(best_so_far, transitions)])
        last_steps = np.cumsum(lengths) - 1
        pointers[last_steps] = best_so_far[last_steps].argmax(axis=1)[:, None]

        path, state = np.empty(len(pointers), dtype=int), 0
        for step in reversed(range(len(pointers))):
            path[step] = state = pointers.item(step, state)

        chances = transitions[np.roll(path, 1), path]
        chances[first_steps(lengths)] = start[path[first_steps(lengths)]]
        emitted = log_emissions[np.arange(len(path)), path]
        return float(np.log(chances).sum() + emitted.sum()), path

    def sample(self, n_steps: int, rng: np.random.RandomState) -> Array:
        """The states of one new sequence."""
        thresholds = np.cumsum([*self.transitions, self.start], axis=1)[:, :-1]
        path, state = np.empty(n_steps, dtype=int), len(self.start)
        for step, draw in enumerate(rng.random_sample(n_steps)):
            path[step] = state = thresholds[state].searchsorted(draw, side="right")
        return path

    def _floored(self) -> tuple[Array, Array]:
        return np.maximum(self.start, _LEAST_CHANCE), np.maximum(self.transitions, _LEAST_CHANCE)


def first_steps(lengths: Array) -> Array:
    """Where each sequence begins."""
    return np.asarray(np.cumsum(lengths) - lengths)


@dataclass(frozen=True)
class _Pieces:
    """Stretches of sequences, in the order in which they are passed through.

    Attributes
    ----------
    continues : whether each goes on from the one before it
    direction : 1, or -1 to run backward from the ``starts``
    """

    starts: Array
    lengths: Array
    continues: Array
    direction: int

    @classmethod
    def of(cls, lengths: Array, longest: int, reverse: bool) -> Self:
        lengths, n_steps = lengths[::-1] if reverse else lengths, lengths.sum()
        offsets = np.arange(n_steps) - np.repeat(first_steps(lengths), lengths)
        starts = np.flatnonzero(offsets % longest == 0)
        sizes, continues = np.diff(starts, append=n_steps), offsets[starts] > 0
        if reverse:
            return cls(n_steps - 1 - starts, sizes, continues, direction=-1)
        return cls(starts, sizes, continues, direction=1)

    def take(self, chosen: Array) -> "_Pieces":
        return _Pieces(
            self.starts[chosen], self.lengths[chosen], self.continues[chosen], self.direction
        )

    def steps(self) -> Iterator[Array]:
        """The first step of each piece, then the second, and so on. The longest must be first."""
        n_running = np.searchsorted(-self.lengths, -np.arange(self.lengths.max(initial=0)))
        for offset, count in enumerate(n_running.tolist()):
            yield self.starts[:count] + self.direction * offset


@dataclass(frozen=True)
class _Recursion:
    """``message[t + 1] ∝ product(message[t] · emissions[t], transitions)``.

    Cutting multiplies the arithmetic by the number of states, so it pays only up to
    ``most_states_to_cut``.
    """

    product: Callable[[Array, Array], Array]
    most_states_to_cut: int

    def messages(
        self,
        emissions: Array,
        lengths: Array,
        start: Array,
        transitions: Array,
        reverse: bool = False,
    ) -> Array:
        """What the earlier steps, or the later ones, say of each state. A message sums to one."""
        n_steps = len(emissions)
        longest = max(isqrt(n_steps), _SHORTEST_PIECE)
        if len(start) > self.most_states_to_cut:
            longest = n_steps
        pieces = _Pieces.of(lengths, longest, reverse)
        entering = np.tile(start / start.sum(), (len(pieces.starts), 1))
        later = np.flatnonzero(pieces.continues)
        passages = self._passages(emissions, pieces.take(later - 1), transitions)
        for piece, matrix, log_scales in zip(later, *passages, strict=True):
            log_weights = np.log(entering[piece - 1]) + log_scales
            leaving = self.product(np.exp(log_weights - log_weights.max())[None], matrix)
            entering[piece] = leaving / leaving.sum()

        longest_first = np.argsort(-pieces.lengths, kind="stable")
        messages, current = np.empty(emissions.shape), entering[longest_first]
        for steps in pieces.take(longest_first).steps():
            messages[steps] = current = current[: len(steps)]
            current *= emissions.take(steps, axis=0)
            current = self.product(current, transitions)
            current /= _row_sums(current)
        return messages

    def _passages(
        self, emissions: Array, pieces: _Pieces, transitions: Array
    ) -> tuple[Array, Array]:
        """For each piece and each state at its start, the message after it and its log scale."""
        n_pieces, n_states = len(pieces.starts), len(transitions)
        messages = np.tile(np.eye(n_states), (n_pieces, 1, 1))
        log_scales = np.zeros((n_pieces, n_states))
        for steps in pieces.steps():  # which are all as long
            messages *= emissions.take(steps, axis=0)[:, None]
            flat = self.product(messages.reshape(-1, n_states), transitions)
            totals = _row_sums(flat)
            # A start that the observations rule out stays at zero, with no weight.
            with np.errstate(divide="ignore"):
                log_scales += np.log(totals).reshape(log_scales.shape)
            flat /= np.where(totals > 0, totals, 1)
            messages = flat.reshape(messages.shape)
        return messages, log_scales


def _ways(messages: Array, transitions: Array) -> Iterator[Array]:
    """The weight of reaching each state from each: batches of shape (n_messages, to, from)."""
    size = max(_BATCH_CELLS // transitions.size, 1)
    for first in range(0, len(messages), size):
        yield messages[first : first + size, None] * transitions.T


def _max_product(messages: Array, transitions: Array) -> Array:
    if len(messages) < transitions.size:
        return np.concatenate([ways.max(axis=2) for ways in _ways(messages, transitions)])
    best = np.zeros(messages.shape[::-1])  # by column, since NumPy is slow along short rows
    for weights, chances in zip(messages.T, transitions, strict=True):
        np.maximum(best, np.outer(chances, weights), out=best)
    return best.T


_SUM_PRODUCT = _Recursion(np.matmul, most_states_to_cut=40)
_MAX_PRODUCT = _Recursion(_max_product, most_states_to_cut=20)


def _rescaled(log_emissions: Array) -> tuple[Array, float]:
    """Emissions of which each step's largest is one, and the log of what they were divided by."""
    largest = log_emissions.max(axis=1, keepdims=True)
    emissions = np.subtract(log_emissions, largest, order="C")
    return np.exp(emissions, out=emissions), float(largest.sum())


def _row_sums(X: Array) -> Array:
    """As a column. A product is several times faster than ``sum`` on short rows."""
    return np.asarray(X @ np.ones((X.shape[1], 1)))
