"""The peer for labeling in rounds. It is slow and never changes, so its curves are kept."""

import tempfile
from pathlib import Path

from joblib import Memory

from benchmarks import peers
from benchmarks.protocol import TEXTS, draw

SIZES = tuple(range(20, 281, 20))


@Memory(Path(tempfile.gettempdir(), "fewlabel-benchmarks"), verbose=0).cache
def peer_curves(folder, name, seed):
    return peers.margin_sampling(draw(folder, name, seed), name in TEXTS, SIZES)
