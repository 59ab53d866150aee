"""Datasets too large for memory: a recipe in, sharded Parquet out."""

from ._build import build, manifest, scan

__all__ = ["build", "manifest", "scan"]
