"""Classifiers that model how each class makes its rows, and learn from blank rows by EM."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
