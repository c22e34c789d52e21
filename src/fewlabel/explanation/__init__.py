"""Why a row got its prediction."""

from fewlabel.explanation.reasons import Examples, Reasons

__all__ = ["Examples", "Reasons"]
