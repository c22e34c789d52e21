"""Making probabilities mean what they say."""

from fewlabel.calibration.calibrators import Calibrator
from fewlabel.calibration.classifier import CalibratedClassifierCV, calibration_curve
from fewlabel.calibration.temperature import fit_sharpness
from fewlabel.calibration.thresholds import FixedThresholdClassifier, TunedThresholdClassifierCV

__all__ = [
    "CalibratedClassifierCV",
    "Calibrator",
    "FixedThresholdClassifier",
    "TunedThresholdClassifierCV",
    "calibration_curve",
    "fit_sharpness",
]
