"""The local web page. It holds no statistics, and words no result."""

from fewlabel.app.server import serve

__all__ = ["serve"]
