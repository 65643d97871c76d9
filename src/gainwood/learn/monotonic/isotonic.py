"""Isotonic regression on a partial order, by generalised pooling of adjacent violators.

Points are taken in topological order, the least value first, and each is pooled with its greatest
predecessor for as long as that is above it (Burdakov, Sysoev, Grimvall and Hussian, 2006). The
result always keeps the order, and is close to the best in squared error.
"""

import heapq

import numpy as np

from gainwood.learn.monotonic.comparisons import check_size
from gainwood.runtime.memory import Floats, Ints


def isotonic(values: Floats, weights: Floats, pairs: Ints) -> Floats:
    """Values near these, of which the first of each pair is at most the second.

    A point of weight 0 passes comparisons on, and gives way to all that have weight.
    """
    if (values[pairs[:, 0]] <= values[pairs[:, 1]]).all():
        return values
    lower, higher = _grouped(pairs[:, ::-1], len(values)), _grouped(pairs, len(values))
    order = _least_first(np.where(weights > 0, values, -np.inf), lower, higher)
    fitted, pooled_weights, pool_of = values.copy(), weights.copy(), np.arange(len(values))
    members, n_pairs = {point: [point] for point in order}, 0
    last_place = np.empty(len(values), np.int64)

    def pools_of(*points: Ints) -> Ints:
        """Each pool once, in linear time."""
        pools = pool_of[np.concatenate(points)]
        last_place[pools] = places = np.arange(len(pools))
        distinct: Ints = pools[last_place[pools] == places]
        return distinct

    for point in order:
        is_light = weights[lower[point]] == 0
        through = [lower[light] for light in lower[point][is_light].tolist()]
        lower[point] = pools_of(lower[point][~is_light], *through)
        check_size(n_pairs := n_pairs + len(lower[point]))
        pool = point
        while weights[point] and len(below := lower[pool]):
            other = int(below[fitted[below].argmax()])
            if fitted[other] <= fitted[pool]:
                break
            pool, gone = sorted((pool, other), key=lambda each: -len(members[each]))
            share = pooled_weights[gone] / (pooled_weights[gone] + pooled_weights[pool])
            low, high = sorted((fitted[pool], fitted[gone]))
            mean = fitted[pool] + share * (fitted[gone] - fitted[pool])
            fitted[pool] = min(max(mean, low), high)  # Rounding must not carry it past either.
            pooled_weights[pool] += pooled_weights[gone]
            pool_of[members[gone]] = pool
            members[pool] += members.pop(gone)
            below = pools_of(lower[pool], lower[gone])
            lower[pool], lower[gone] = below[below != pool], below[:0]
    fitted = fitted[pool_of]
    for point in reversed(order):
        if not weights[point]:
            least = fitted[lower[point]].max(initial=values[point])
            fitted[point] = fitted[higher[point]].min(initial=least)
    return fitted


def _grouped(pairs: Ints, n_points: int) -> list[Ints]:
    """For each point, the seconds of the pairs in which it is first."""
    sizes = np.bincount(pairs[:, 0], minlength=n_points)
    return np.split(pairs[pairs[:, 0].argsort(kind="stable"), 1], sizes.cumsum()[:-1])


def _least_first(values: Floats, lower: list[Ints], higher: list[Ints]) -> list[int]:
    """The points in topological order, with the least value first wherever there is a choice."""
    n_before = np.array([len(points) for points in lower])
    ready = sorted((values[point], point) for point in np.flatnonzero(n_before == 0).tolist())
    order = []
    while ready:
        _, point = heapq.heappop(ready)
        order.append(point)
        n_before[higher[point]] -= 1
        for later in higher[point][n_before[higher[point]] == 0].tolist():
            heapq.heappush(ready, (values[later], later))
    return order
