"""The linear S3VM problem for two classes, and its solution by annealing."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from fewlabel.core import Array, Matrix

_BUMP = 3.0  # exp(-3 f²) is a smooth stand-in for the hat max(0, 1 - |f|)


@dataclass(frozen=True)
class MarginProblem:
    """``½|w|² + Σ_labeled cost_i max(0, 1 - y_i f_i)² + unlabeled_cost Σ_blank exp(-3 f_j²)``.

    Here ``f = (x - center) · w + b``. With ``center`` the mean of the blank rows, ``b`` is their
    mean score, so fixing it holds the class balance. Centering is never applied to the rows
    themselves, which may be sparse.
    """

    labeled: Matrix
    signs: Array
    costs: Array
    blank: Matrix
    center: Array

    def solve(
        self, start: Array, unlabeled_cost: float, free_offset: bool, max_iter: int, tol: float
    ) -> tuple[Array, int]:
        """A local minimum ``(w, b)`` near ``start``, and the number of steps that it took."""
        result = minimize(
            self._loss,
            start,
            args=(unlabeled_cost, free_offset),
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": max_iter, "ftol": tol, "gtol": 1e-9},
        )
        return result.x, result.nit

    def _loss(self, point: Array, unlabeled_cost: float, free_offset: bool) -> tuple[float, Array]:
        w, offset = point[:-1], point[-1] - self.center @ point[:-1]
        slack = np.maximum(1 - self.signs * (self.labeled @ w + offset), 0)
        slopes = -2 * self.costs * self.signs * slack
        loss, gradient, total = (
            w @ w / 2 + self.costs @ slack**2,
            w + slopes @ self.labeled,
            slopes.sum(),
        )
        if unlabeled_cost:
            scores = self.blank @ w + offset
            bumps = unlabeled_cost * np.exp(-_BUMP * scores**2)
            slopes = -2 * _BUMP * scores * bumps
            loss, gradient, total = (
                loss + bumps.sum(),
                gradient + slopes @ self.blank,
                total + slopes.sum(),
            )
        return loss, np.append(gradient - total * self.center, total * free_offset)


def anneal(
    problem: MarginProblem,
    balance: float,
    unlabeled_cost: float,
    n_stages: int,
    max_iter: int,
    tol: float,
) -> tuple[Array, float, int]:
    """The weights, the intercept and the steps taken, as the blank rows' cost rises from zero.

    The loss is not convex. Starting from the supervised solution and following it as the cost
    grows finds a good minimum, where starting at the full cost does not.
    """
    point, helped = np.zeros(len(problem.center) + 1), unlabeled_cost > 0
    point[-1] = balance * helped
    point, steps = problem.solve(point, 0.0, not helped, max_iter, tol if helped else tol * 1e-6)
    for cost in unlabeled_cost * np.logspace(0, -2, n_stages * helped)[::-1]:
        point, more = problem.solve(point, cost, False, max_iter, tol)
        steps += more
    return point[:-1], float(point[-1] - problem.center @ point[:-1]), max(steps, 1)
