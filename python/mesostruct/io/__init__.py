"""Files in and out."""

from ._read import read
from ._xyz import write_xyz

__all__ = ["read", "write_xyz"]
