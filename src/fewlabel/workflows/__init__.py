"""One function for each command: read, fit, evaluate, write.

Each takes the command's options as keywords, and returns what ``--json`` prints as a dataclass.
``lang`` is the language of its sentences, its report and its errors; the default is the system's.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
