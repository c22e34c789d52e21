from .gaussian_process import GaussianProcessRegressor
from .ridge import KernelRidgeClassifier, KernelRidgeRegressor

__all__ = ["GaussianProcessRegressor", "KernelRidgeClassifier", "KernelRidgeRegressor"]
