"""The linear S3VM problem for two classes, and its solution by annealing."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from fewlabel.core import Array, Matrix

_BUMP = 3.0  # exp(-3 f²) is a smooth stand-in for the hat max(0, 1 - |f|)


@dataclass(frozen=True)
class MarginProblem:
    """``½|w|² + Σ_labeled cost_i max(0, 1 - y_i f_i)² + unlabeled_cost Σ_blank exp(-3 f_j²)``.

    Here ``f = (x - center) · w + balance``. With ``center`` the mean of the blank rows,
    ``balance`` is their mean score whatever ``w`` is, which holds the class balance. Centering is
    never applied to the rows themselves, which may be sparse.
    """

    labeled: Matrix
    signs: Array
    costs: Array
    blank: Matrix
    center: Array
    balance: float

    def anneal(
        self, unlabeled_cost: float, n_stages: int, max_iter: int, tol: float
    ) -> tuple[Array, float, int]:
        """The weights, the intercept and the steps taken, as the blank rows' cost rises from zero.

        The loss is not convex. Starting from the supervised solution and following it as the cost
        grows finds a good minimum, where starting at the full cost does not.
        """
        w, steps, options = np.zeros(len(self.center)), 0, {"maxiter": max_iter, "ftol": tol}
        for cost in [0, *unlabeled_cost * np.logspace(0, -2, n_stages)[::-1]]:
            result = minimize(self._loss, w, (cost,), "L-BFGS-B", jac=True, options=options)
            w, steps = result.x, steps + result.nit
        return w, float(self.balance - self.center @ w), steps

    def _loss(self, w: Array, unlabeled_cost: float) -> tuple[float, Array]:
        offset = self.balance - self.center @ w
        slack = np.maximum(1 - self.signs * (self.labeled @ w + offset), 0)
        scores = self.blank @ w + offset
        bumps = unlabeled_cost * np.exp(-_BUMP * scores**2)
        pulls, pushes = -2 * self.costs * self.signs * slack, -2 * _BUMP * scores * bumps
        gradient = w + pulls @ self.labeled + pushes @ self.blank
        loss = w @ w / 2 + self.costs @ slack**2 + bumps.sum()
        return loss, gradient - (pulls.sum() + pushes.sum()) * self.center
