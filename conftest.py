"""For the tests and the doctests alike."""

import os

os.environ["LANGUAGE"] = "en"  # whatever the machine's own
