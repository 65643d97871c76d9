"""The default search: distil an ensemble into one small tree (Craven and Shavlik, 1996).

Searching harder on the real labels mostly fits their noise. So a tree, the *student*, is grown on
the ensemble's answers for the real rows and for synthetic ones.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from gainwood.engine.assembly import assemble
from gainwood.engine.plan import MANY_SPLITS_CORRECTION, Plan
from gainwood.engine.subtree import grow_subtree
from gainwood.learn.default.conflicts import with_fewer_conflicts
from gainwood.learn.default.counting import counted_on
from gainwood.learn.default.forest import has_many_categories
from gainwood.learn.default.lookahead import GREEDY, Effort, Grown, LookAhead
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
_LIGHT, _MEDIUM, _THOROUGH = Effort(3, 5_000_000), Effort(4, 20_000_000), Effort(8, 80_000_000)
"""Looking ahead gains little in noise, more in an exact rule, and most under a limit on size."""
_LIGHT_CORRECTION = 0.3 * MANY_SPLITS_CORRECTION
"""Soft labels have no noise to fit, but categories can memorise the rows that they came from."""
_MOST_LEAVES = 4096
_LEAST_SHARE_SAVED = 0.25
"""Of the loss that the ensemble saves, a tree is expected to save at least so much."""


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

    def __init__(self, soft: SoftLabels, n_threads: int) -> None:
        self._soft, self._n_threads = soft, n_threads
        dataset, entries = soft.entries(Plan.of(soft.settings))
        self._dataset = dataset
        raw = grow_subtree(dataset.binned, dataset.params(self._plan(self._least_price())), entries)
        self._greedy = _Student(assemble(raw, dataset.scales, soft.schema, dataset.columns), soft)
        self._searched = self._look_ahead(Grown(raw, entries))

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

    def _least_price(self) -> float:
        """The least that a leaf can cost, whatever the size of the best tree proves to be."""
        soft = self._soft
        price = SizePrice.of(soft.settings, len(soft.schema.classes))
        n_splits = soft.settings.max_leaves or _MOST_LEAVES
        # A forest's interactions may show only below splits that gain next to nothing.
        most = soft.root_loss if soft.has_forest else soft.avoidable_loss
        prices = [
            price.of_one_more(soft.root_loss, x * most, n_splits) for x in (_LEAST_SHARE_SAVED, 1)
        ]
        return max(soft.least_saving, min(prices))

    def _look_ahead(self, greedy: Grown) -> _Student:
        """A tree that is best at one size can be poor at another, so search at the greedy one's."""
        soft, settings = self._soft, self._soft.settings
        price = self._greedy.price_of_a_leaf(settings)
        losses = partial(soft.losses_of_totals, self._dataset)
        effort = _MEDIUM if soft.trust > 0.1 or not soft.loss.nats_per_unit else _LIGHT
        if settings.max_leaves is not None or settings.max_depth is not None:
            effort = _THOROUGH
        # Should looking ahead do worse, the greedy tree is kept, with its rivals recorded.
        for each in (effort, GREEDY):
            search = LookAhead(
                self._dataset, self._plan(price), losses, price, each, self._n_threads
            )
            student = _Student(search.improved(greedy, soft.root_loss), soft)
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
