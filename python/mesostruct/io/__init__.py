"""Files in and out."""

from ._particles import write_xyz
from ._read import read

__all__ = ["read", "write_xyz"]
