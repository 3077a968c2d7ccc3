"""Picture files as upright arrays, at their full depth."""

import warnings
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError
from PIL.ExifTags import Base as Tag

from pipelines.errors import Failure
from pipelines.footage.picture import MOST_PIXELS, check_size

FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF", "PPM", "JPEG2000", "AVIF")
"""Pillow knows more, but hands some of them to other programs."""


class Still(NamedTuple):
    pixels: NDArray[Any]
    """Grey, BGR or BGRA."""
    has_more_pages: bool


def read_still(path: Path) -> Still:
    """The first page of a picture file, turned as its EXIF says."""
    try:
        # Pillow warns of odd metadata, and of sizes that `check_size` refuses.
        # Given a name rather than a file, it scrambles an uncompressed TIFF that is stored on its side.
        with (
            warnings.catch_warnings(action="ignore"),
            path.open("rb") as file,
            Image.open(file, formats=FORMATS) as image,
        ):
            check_size(image.size, str(path))
            pixels = _deep_colour(path, image) if _is_deep_colour(image) else _pixels(image)
            return Still(pixels, image.format != "MPO" and getattr(image, "is_animated", False))
    except UnidentifiedImageError:
        raise Failure(f"{path}: not a picture of a kind that can be read ({', '.join(FORMATS)})") from None
    except Image.DecompressionBombError:
        raise Failure(f"{path}: the picture is past the limit of {MOST_PIXELS // 10**6} megapixels") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        cause = getattr(error, "strerror", None) or f"the picture is damaged ({error})"
        raise Failure(f"{path}: {cause}") from None


def _pixels(image: Image.Image) -> NDArray[Any]:
    upright = ImageOps.exif_transpose(image)
    if upright.mode.startswith(("I", "F")):
        return np.asarray(upright)
    if upright.has_transparency_data:
        return np.asarray(upright.convert("RGBA"))[..., [2, 1, 0, 3]]
    return np.asarray(upright) if upright.mode == "L" else np.asarray(upright.convert("RGB"))[..., ::-1]


def _is_deep_colour(image: ImageFile.ImageFile) -> bool:
    """Pillow keeps only the high byte of 16-bit colour, which leaves a 12-bit camera 16 levels."""
    if image.mode not in ("RGB", "RGBA"):
        return False
    if image.format == "TIFF":
        return bool(np.max(image.getexif().get(Tag.BitsPerSample, 8)) > 8)
    return image.format == "PNG" and ";16" in str(image.tile[0].args)


def _deep_colour(path: Path, image: Image.Image) -> NDArray[Any]:
    if image.getexif().get(Tag.PlanarConfiguration) == 2:  # OpenCV reads these as noise
        raise Failure(f"{path}: 16-bit colour in separate planes can't be read; save it interleaved")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    flags = cv2.IMREAD_UNCHANGED if image.mode == "RGBA" else cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR
    pixels = cv2.imdecode(np.fromfile(path, np.uint8), flags)
    if pixels is None:
        raise ValueError("its pixels can't be decoded")
    return pixels
