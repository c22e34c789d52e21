"""One record of how an iteration ended."""

import warnings
from dataclasses import dataclass, field

from sklearn.exceptions import ConvergenceWarning


@dataclass
class Monitor:
    """The size of each step of an iteration. It has converged once a step is at most ``tol``."""

    tol: float
    history: list[float] = field(default_factory=list)

    @property
    def converged(self) -> bool:
        return bool(self.history) and self.history[-1] <= self.tol

    def report(self, change: float) -> bool:
        """Record a step, and say whether to stop."""
        self.history.append(float(change))
        return self.converged

    def warn_unless_converged(self, name: str) -> None:
        if not self.converged:
            message = f"{name} did not converge in {len(self.history)} iterations; raise max_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
