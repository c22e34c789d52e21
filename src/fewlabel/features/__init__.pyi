from .columns import Column, Encoding, Parsed, Role
from .encoder import TableEncoder
from .frame import as_frame
from .scaling import Scaler

__all__ = ["Column", "Encoding", "Parsed", "Role", "Scaler", "TableEncoder", "as_frame"]
