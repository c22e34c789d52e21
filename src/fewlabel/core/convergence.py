"""One record of how an iteration ended."""

import warnings
from dataclasses import dataclass, field

from sklearn.exceptions import ConvergenceWarning


@dataclass
class Monitor:
    """The size of each step of an iteration. It has converged once a step is at most ``tol``.

    With no ``tol``, the iteration is meant to take all of its steps.
    """

    tol: float | None
    history: list[float] = field(default_factory=list)

    @property
    def converged(self) -> bool:
        return self.tol is not None and bool(self.history) and self.history[-1] <= self.tol

    def report(self, change: float) -> bool:
        """Record a step, and say whether to stop."""
        self.history.append(float(change))
        return self.converged

    def warn_unless_converged(self, name: str) -> None:
        if self.tol is not None and not self.converged:
            message = f"{name} did not converge in {len(self.history)} iterations; raise max_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
