"""A tidy layout for boxes of any breadth with any number of children.

Subtrees are pushed together until their contours touch, and a parent is centred on its children,
after Reingold and Tilford (1981). report/assets/layout.js has the same steps, and says why.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Contour = NDArray[np.float64]
"""(levels, 2): where a subtree starts and ends on each of its levels, from its root's centre."""


def tidy(
    breadths: Mapping[int, float], children: Mapping[int, Sequence[int]], gap: float
) -> dict[int, float]:
    """Each box's centre across the tree, which starts at 0. Parents come first in `breadths`."""
    contours: dict[int, Contour] = {}
    from_parent: dict[int, float] = {}
    for node in reversed(list(breadths)):
        half = breadths[node] / 2
        contours[node] = np.array([[-half, half]])
        if below := children.get(node):
            contour, places = _pack([contours.pop(child) for child in below], gap)
            middle = (places[0] + places[-1]) / 2
            from_parent.update(zip(below, (place - middle for place in places), strict=True))
            contours[node] = np.concatenate([contours[node], contour - middle])
    ((root, contour),) = contours.items()
    centres = {root: -float(contour[:, 0].min())}
    for node in breadths:
        for child in children.get(node, ()):
            centres[child] = centres[node] + from_parent[child]
    return centres


def _pack(contours: list[Contour], gap: float) -> tuple[Contour, list[float]]:
    """Set subtrees side by side; give their joint contour and their roots' places."""
    places = _push_together(contours, gap)
    if len(contours) > 2:
        # Small subtrees between large ones would cling to one side. Packing from the other side
        # too and taking the mean spreads them evenly.
        mirrored = _push_together([-contour[:, ::-1] for contour in contours[::-1]], gap)
        places = [(one - other) / 2 for one, other in zip(places, mirrored[::-1], strict=True)]
    joint = np.full((max(map(len, contours)), 2), [np.inf, -np.inf])
    for contour, place in zip(contours, places, strict=True):
        shared = joint[: len(contour)]
        shared[:, 0] = np.minimum(shared[:, 0], contour[:, 0] + place)
        shared[:, 1] = contour[:, 1] + place
    return joint, places


def _push_together(contours: list[Contour], gap: float) -> list[float]:
    ends = np.full(max(map(len, contours)), -np.inf)
    places: list[float] = []
    for contour in contours:
        place = float((ends[: len(contour)] - contour[:, 0]).max()) + gap if places else 0.0
        ends[: len(contour)] = contour[:, 1] + place
        places.append(place)
    return places
