"""The organisation's logo."""

import io
import warnings
from pathlib import Path

from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError

from updown.data.errors import InputError

MAX_PIXELS = 25_000_000
# Sharp at the printed size, which is at most 50 mm by 14 mm.
_PRINTED_PIXELS = (1_200, 340)


def logo_png(path: Path) -> bytes:
    """Only the pixels: a picture's own metadata can name its author and their folders."""
    advice = "Set [report] logo to a PNG or JPEG picture of at most 25 million pixels."
    # Importing WeasyPrint turns this on, and half a logo would then be printed without a word.
    ImageFile.LOAD_TRUNCATED_IMAGES = False
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=("PNG", "JPEG")) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                raise ValueError(f"it is {image.width} by {image.height} pixels")
            pixels = ImageOps.exif_transpose(image).convert("RGBA")
    except UnidentifiedImageError as error:
        raise InputError(f"The logo {path.name} is not a PNG or JPEG. {advice}") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"The logo {path.name} cannot be used: {reason}. {advice}") from error
    pixels.thumbnail(_PRINTED_PIXELS)
    pixels.info.clear()
    content = io.BytesIO()
    pixels.save(content, "PNG")
    return content.getvalue()


def check_logo(path: Path) -> None:
    """Refuse an unusable logo before any fitting."""
    logo_png(path)
