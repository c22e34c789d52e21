from .calibrators import Calibrator
from .classifier import CalibratedClassifierCV, calibration_curve
from .temperature import fit_sharpness
from .thresholds import FixedThresholdClassifier, TunedThresholdClassifierCV

__all__ = [
    "CalibratedClassifierCV",
    "Calibrator",
    "FixedThresholdClassifier",
    "TunedThresholdClassifierCV",
    "calibration_curve",
    "fit_sharpness",
]
