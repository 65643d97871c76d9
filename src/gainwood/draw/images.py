"""The SVG picture as PNG or PDF. These need the `images` extra."""

import math
from typing import Any
from xml.etree import ElementTree

from gainwood.draw.captions import check_size
from gainwood.errors import InputError
from gainwood.limits import MAX_IMAGE_NODES, MAX_PICTURE_PIXELS
from gainwood.tree.tree import Tree

_DEFAULT_SCALE = 2
# Below this the smallest text cannot be read.
_LEAST_SCALE = 0.6
# Readers refuse a page of more than 200 inches.
_MOST_PDF_POINTS = 14_400


def check_image_size(tree: Tree, max_depth: int | None, max_nodes: int | None) -> None:
    """Refuse a picture that would take too long to convert, before it is drawn."""
    check_size(tree, max_depth, max_nodes, MAX_IMAGE_NODES)


def svg_to_png(picture: str, scale: float | None) -> bytes:
    """A picture as PNG, with `scale` pixels to each of its units."""
    if scale is not None and not scale > 0:
        raise InputError(f"scale is {scale}; it must be above 0.")
    width, height = _size(picture)
    largest = math.sqrt(MAX_PICTURE_PIXELS / (width * height))
    if (scale or _LEAST_SCALE) > largest:
        raise InputError(
            f"This picture is too large for PNG, whose limit is {MAX_PICTURE_PIXELS:,} pixels. "
            f"Use SVG or PDF, or set {'a lower scale or ' if scale else ''}max_depth."
        )
    return bytes(_converter().svg_to_png(picture, scale=scale or min(_DEFAULT_SCALE, largest)))


def svg_to_pdf(picture: str) -> bytes:
    """A picture as a PDF of one page, with text that can be searched."""
    width, height = _size(picture)
    scale = min(_MOST_PDF_POINTS / max(width, height), 1)
    size = 'width="{:.0f}" height="{:.0f}"'.format
    page = picture.replace(size(width, height), size(width * scale, height * scale), 1)
    return bytes(_converter().svg_to_pdf(page))


def _size(picture: str) -> tuple[int, int]:
    root = ElementTree.fromstring(picture[: picture.index(">")] + "/>")
    return int(root.attrib["width"]), int(root.attrib["height"])


def _converter() -> Any:
    try:
        import vl_convert
    except ImportError as error:
        raise InputError(
            "PNG and PDF need gainwood's `images` extra: pip install vl-convert-python. "
            "SVG needs nothing more."
        ) from error
    return vl_convert
