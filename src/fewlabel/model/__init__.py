"""A fitted blend as plain arrays, which predicts without scikit-learn."""
