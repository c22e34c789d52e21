"""Fill the blanks of a table from a few labeled rows, and learn how far to trust the result.

Every name is imported on first use, so that the command line starts at once. The names
of this package, and of those inside it that do the same, are in ``__init__.pyi``.
"""

import lazy_loader

from fewlabel.version import __version__ as __version__

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
