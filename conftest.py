"""For the tests and the doctests alike."""

import gc
import os

os.environ["LANGUAGE"] = "en"  # whatever the machine's own
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"):
    os.environ[name] = "1"  # the tests run side by side
gc.set_threshold(100_000)  # as the command line does: a search for garbage walks every import
