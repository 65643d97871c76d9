"""The default search: distil an ensemble into one small tree (Craven and Shavlik, 1996).

Searching harder on the real labels mostly fits their noise. So a tree, the *student*, is grown on
the ensemble's answers for the real rows and for synthetic ones.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from gainwood.engine.grower import grow
from gainwood.engine.plan import MANY_SPLITS_CORRECTION, Plan
from gainwood.learn.default.conflicts import with_fewer_conflicts
from gainwood.learn.default.counting import counted_on
from gainwood.learn.default.forest import has_many_categories
from gainwood.learn.default.lookahead import GREEDY, Effort, LookAhead
from gainwood.learn.default.pruning import Prunings, left_children, savings_of
from gainwood.learn.default.rounding import with_round_thresholds
from gainwood.learn.default.size import SizePrice
from gainwood.learn.default.soft_labels import SoftLabels
from gainwood.learn.rows import Rows
from gainwood.runtime.memory import Floats
from gainwood.settings import Settings
from gainwood.tree.tree import Nodes

_GAIN_TO_GO_ON = 0.2
"""Growth stops where the best gain is under this part of what a split must save."""
_LIGHT, _MEDIUM, _THOROUGH = Effort(3, 4_000_000), Effort(4, 20_000_000), Effort(8, 80_000_000)
"""Looking ahead gains little in noise, more in an exact rule, and most under a limit on size."""
_LIGHT_CORRECTION = 0.3 * MANY_SPLITS_CORRECTION
"""Soft labels have no noise to fit, but categories can memorise the rows that they came from."""
_MOST_LEAVES = 4096
_NEGLIGIBLE_SHARE, _READABLE = 1e-3, 32
"""No split is kept that saves under this share of the loss, over the leaves that may be read."""


class _Student:
    """A grown tree and its best pruning of each size."""

    def __init__(self, grown: Nodes, soft: SoftLabels) -> None:
        self._soft, (nodes, weight, means) = soft, soft.count(grown)
        # A label follows the real rows' majority, whereas rates lean on the ensemble's.
        answers = means if soft.loss.nats_per_unit else soft.answers(nodes, means)
        savings = savings_of(left_children(nodes), soft.loss.of_nodes(weight, means, answers))
        savings = np.where(nodes.is_pure, -np.inf, savings - soft.least_saving)
        self.prunings = Prunings(nodes, savings, max(soft.settings.max_leaves or 0, _MOST_LEAVES))

    def scores(self, settings: Settings) -> Floats:
        """Of the prunings with 0, 1, 2... splits."""
        price = SizePrice.of(settings, len(self._soft.schema.classes))
        return price.scores(self._soft.root_loss, self.prunings.saved[: settings.max_leaves])

    def pruned(self, settings: Settings) -> Nodes:
        return self.prunings.tree(int(self.scores(settings).argmax()))

    def price_of_a_leaf(self, settings: Settings) -> float:
        """What a split must save to get into the best pruning, and to displace one at a limit."""
        n_splits, saved = int(self.scores(settings).argmax()), self.prunings.saved
        price = SizePrice.of(settings, len(self._soft.schema.classes))
        further = (saved[n_splits + 1 :] - saved[n_splits]) / np.arange(1, len(saved) - n_splits)
        least = price.of_one_more(self._soft.root_loss, saved[n_splits], n_splits)
        return self._soft.least_saving + float(further.max(initial=least))


class Distillation:
    """Grows students on one table's soft labels, and prunes them to any size."""

    def __init__(self, soft: SoftLabels) -> None:
        self._soft = soft
        self._dataset, self._entries = soft.entries(Plan.of(soft.settings))
        allowed = (soft.settings.max_leaves or 0) + _READABLE * max(len(soft.schema.classes), 1)
        negligible = soft.root_loss * _NEGLIGIBLE_SHARE / allowed
        self._whole_plan = self._plan(max(soft.least_saving, negligible))
        grown = grow(self._dataset, self._whole_plan, self._entries.copy())
        self._greedy = _Student(grown, soft)
        self._searched = self._look_ahead()

    def tree(self, rows: Rows, settings: Settings) -> tuple[Nodes, Floats]:
        """The nodes, counted on all the rows, and their answers. Only `max_leaves` may be new."""
        soft, student = self._soft, self._searched
        if settings != soft.settings:
            student = max(student, self._greedy, key=lambda each: each.scores(settings).max())
        nodes, _, means = soft.count(student.pruned(settings))
        prices = soft.loss.prices(soft.answers(nodes, means))
        nodes = with_round_thresholds(
            nodes, soft.schema, soft.table, soft.amounts(), prices, soft.trust
        )
        # A threshold that has moved may leave a test below it with nothing to do.
        nodes = _Student(nodes, soft).pruned(settings)
        if settings.monotonic:
            nodes = with_fewer_conflicts(nodes, soft, settings, student.price_of_a_leaf(settings))
        nodes = counted_on(rows, nodes, settings.leaf_rows)
        return nodes, soft.answers(nodes, soft.count_as_it_is(nodes).means, in_users_units=True)

    def _look_ahead(self) -> _Student:
        """A tree that is best at one size can be poor at another, so search at the greedy one's."""
        soft, settings = self._soft, self._soft.settings
        price = self._greedy.price_of_a_leaf(settings)
        losses = partial(soft.losses_of_totals, self._dataset)
        effort = _MEDIUM if soft.trust > 0.1 or not soft.loss.nats_per_unit else _LIGHT
        if settings.max_leaves is not None or settings.max_depth is not None:
            effort = _THOROUGH
        # Should looking ahead do worse, the greedy tree is grown again, with its rivals recorded.
        for each in (effort, GREEDY):
            search = LookAhead(self._dataset, self._plan(price), losses, price, each)
            grown = search.grow(self._entries.copy(), self._whole_plan, soft.root_loss)
            student = _Student(grown, soft)
            if student.scores(settings).max() >= self._greedy.scores(settings).max():
                break
        return student

    def _plan(self, least_nats: float) -> Plan:
        """Growth for a tree whose splits must each save so much."""
        loss = self._soft.loss
        nats_per_unit = loss.nats_per_unit or loss.nats_per_error / 2
        return replace(
            Plan.of(self._soft.settings),
            leaf_rows=self._soft.least_weight if loss.nats_per_unit else 0,
            correction=_LIGHT_CORRECTION * has_many_categories(self._dataset).any(),
            min_decrease=_GAIN_TO_GO_ON * least_nats / nats_per_unit,
        )
