"""Pictures from customers. Only their pixels are kept: not the place where they were taken, nor anything appended."""

import io
import threading

from PIL import Image, ImageOps

from bot.errors import Refused

LARGEST_PICTURE = 10 * 1024 * 1024
MOST_PIXELS = 52_000_000
LONGEST_SIDE = 2048
FORMATS = ("JPEG", "PNG", "WEBP", "GIF")
# A decoded picture can take 200 MB.
_one_at_a_time = threading.Lock()


def as_jpeg(content: bytes) -> bytes:
    """Upright, on white, and no larger than a screen."""
    if len(content) > LARGEST_PICTURE:
        raise Refused(f"The picture is larger than {LARGEST_PICTURE >> 20} MB. Send a smaller one.")
    too_many_pixels = Refused(f"The picture has more than {MOST_PIXELS // 10**6} megapixels. Send a smaller one.")
    try:
        with _one_at_a_time, Image.open(io.BytesIO(content), formats=FORMATS) as picture:
            if picture.width * picture.height > MOST_PIXELS:
                raise too_many_pixels
            return _redrawn(picture)
    except Image.DecompressionBombError:
        raise too_many_pixels from None
    except (OSError, SyntaxError, ValueError):
        raise Refused("That file is damaged, or is not a picture. Send a JPEG, PNG, WebP or GIF.") from None


def _redrawn(picture: Image.Image) -> bytes:
    picture.draft(None, (LONGEST_SIDE // 2, LONGEST_SIDE // 2))  # A JPEG decodes much faster at a fraction of its size.
    if picture.mode == "I;16":  # Converting would clip it to white.
        picture = picture.point(lambda value: value / 256).convert("L")
    small = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    small.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    ImageOps.exif_transpose(small, in_place=True)
    page, output = Image.new("RGB", small.size, "white"), io.BytesIO()
    page.paste(small, mask=small if small.mode == "RGBA" else None)
    page.save(output, "JPEG", quality=85)
    return output.getvalue()
