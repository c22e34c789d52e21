"""Made-up tables of several shapes. Nothing was tuned on them."""

import numpy as np
import polars as pl

MATRICES = {"long": (1, 12, 3), "wide": (0.2, 300, 3), "many classes": (1, 24, 60)}
"""The rows as a share of the size, the columns, and the classes."""
TABLES = [*MATRICES, "many categories", "text", "workbook"]
_LABELS_PER_CLASS, _FEWEST_LABELS = 3, 45


def matrix(shape, size):
    """Overlapping normal classes, and which rows keep a label where only a few do."""
    share, width, n_classes = MATRICES[shape]
    rng, n_rows = np.random.default_rng(7), int(share * size)
    truth = np.arange(n_rows) % n_classes
    centers = rng.normal(size=(n_classes, width)) * 3 / np.sqrt(width)
    X = centers[truth] + rng.normal(size=(n_rows, width))
    return X, truth, np.arange(n_rows) < max(_LABELS_PER_CLASS * n_classes, _FEWEST_LABELS)


def table(shape, size):
    """A frame with the columns `label`, which has a few, and `truth`."""
    X, truth, known = matrix(shape if shape in MATRICES else "long", size)
    frame, rng = pl.DataFrame(X.round(4), orient="row"), np.random.default_rng(7)
    if shape == "many categories":
        frame = frame.select(pl.format("level {}", (pl.all() * 12).round()).name.keep())
    if shape == "text":
        words = (rng.zipf(1.3, (len(X), 20)) + 40 * truth[:, None] * (X[:, :1] > -1)) % 5_000
        letters = str.maketrans("0123456789", "aeioubdkst")
        texts = [" ".join(f"w{n}" for n in row).translate(letters) for row in words.tolist()]
        frame = pl.DataFrame({"text": texts})
    names = pl.Series([f"c{code}" for code in truth])
    return frame.with_columns(label=names.set(pl.Series(~known), None), truth=names)
