"""Image conventions: x is a pixel's column and y its row, both counted from 0 at its centre."""

from os import PathLike

import numpy as np
from numpy.typing import ArrayLike, NDArray

MAX_PIXELS = 2**30


def as_plane(image: ArrayLike) -> NDArray[np.generic]:
    """A 2D array of finite numbers."""
    if isinstance(image, str | PathLike):
        raise ValueError(
            f"the image is the name {image!r}: load it first, as skimage.io.imread does"
        )
    pixels = np.asarray(image)
    if pixels.ndim != 2 or pixels.dtype.kind not in "biuf" or not 0 < pixels.size <= MAX_PIXELS:
        raise ValueError(
            f"the image is an array of {pixels.dtype} with shape {pixels.shape}, but must be a 2D "
            f"array of at most {MAX_PIXELS:,} numbers: take one channel of a colour image"
        )
    if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
        raise ValueError("the image has NaN or infinite pixels: fill them first")
    return pixels


def as_mask(image: ArrayLike) -> NDArray[np.bool_]:
    """A binary image, in which 0 is the background."""
    pixels = as_plane(image)
    mask = pixels.astype(bool, copy=False)
    values = pixels[mask]
    if not values.size:
        raise ValueError("the image is blank: objects must be non-zero, on a background of 0")
    if (values != values[0]).any():
        raise ValueError(
            "the image is not binary, as it has several non-zero values: threshold it first, "
            "as in image > 127"
        )
    return mask
