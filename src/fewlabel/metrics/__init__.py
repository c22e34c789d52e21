"""Scores with intervals."""

from fewlabel.metrics.intervals import (
    Interval,
    bootstrap_interval,
    mean_interval,
    proportion_interval,
    rmse_interval,
)
from fewlabel.metrics.reliability import Reliability, calibration_error, reliability

__all__ = [
    "Interval",
    "Reliability",
    "bootstrap_interval",
    "calibration_error",
    "mean_interval",
    "proportion_interval",
    "reliability",
    "rmse_interval",
]
