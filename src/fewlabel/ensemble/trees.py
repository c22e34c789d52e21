"""scikit-learn's forests, bagging and AdaBoost regressor, for a target with blanks.

Each is a subclass of its namesake, so it has the parameters and attributes of whichever
scikit-learn is installed. `SkipsBlanks` is all that is added.
"""
