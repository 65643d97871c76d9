"""Changing a fitted tree a step at a time."""

from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from typing import Any, Generic, NamedTuple, Self, TypeVar

from gainwood.edit.candidates import Candidates, list_candidates
from gainwood.edit.recounting import counted_on
from gainwood.edit.steps import (
    Change,
    Cut,
    Groups,
    Grow,
    Move,
    Prune,
    Redo,
    Split,
    Undo,
    as_record,
    read_cut,
    read_step,
    written_cut,
    written_groups,
)
from gainwood.errors import InputError
from gainwood.learn.answers import values_from_counts
from gainwood.learn.monotonic import with_pooled_values
from gainwood.learn.monotonic.reversals import refuse_reversals
from gainwood.learn.operations import NodeOperations
from gainwood.table.containers import first_few
from gainwood.table.encoded import Training
from gainwood.table.schema import Column
from gainwood.tree.reshape import descendants, graft
from gainwood.tree.tree import Tree
from gainwood.words.languages import Language
from gainwood.words.text import to_text

M = TypeVar("M")


class _Version(NamedTuple):
    tree: Tree
    step: Change | None
    """What made it from the one before."""


class Editor(Generic[M]):
    """A fitted tree with its rows, to be changed by hand. `model.edit(X, y)` makes one.

    Nodes are numbered as in every output, afresh after each change; printing the editor shows the
    numbers. Each change gives the editor back. One that is refused leaves the tree as it was.
    """

    def __init__(
        self, tree: Tree, training: Training, as_model: Callable[[Tree], M], n_threads: int = 1
    ) -> None:
        """`training` comes from `recounting.encode_rows`, and need not be the tree's own rows."""
        tree = counted_on(tree, training)
        self.training, self._as_model = training, as_model
        self._operations = NodeOperations(training, tree.settings, n_threads)
        self._versions, self._undone = [_Version(tree, None)], list[_Version]()

    @property
    def tree(self) -> Tree:
        """The tree as it is now, as data."""
        return self._versions[-1].tree

    @property
    def steps(self) -> list[dict[str, Any]]:
        """The changes that stand, as dictionaries that JSON can hold and `replay` takes."""
        return [as_record(step) for _, step in self._versions if step]

    @property
    def undone_steps(self) -> list[dict[str, Any]]:
        """The changes that `redo` would make, in that order."""
        return [as_record(step) for _, step in reversed(self._undone) if step]

    def model(self) -> M:
        """Give the tree as it is now, as an ordinary fitted model.

        Returns
        -------
        model
            Of the class that `edit` was called on. Later changes do not affect it.
        """
        return self._as_model(self.tree)

    def candidates(self, node: int = 0, *, lang: Language = "en") -> Candidates:
        """List each column's best split of a node's rows.

        Parameters
        ----------
        node : int, default=0
        lang : {"en", "ru", "zh"}, default="en"

        Returns
        -------
        Candidates
            The best first. Print it, index it, or take its `to_frame()`.
        """
        tree, node = self.tree, self._node(node)
        if not tree.nodes.weight[node]:
            return Candidates(tree, node, [], lang)
        search = self._operations.candidates(tree.nodes, node)
        return Candidates(tree, node, list_candidates(tree, self._operations, search), lang)

    def split(
        self,
        node: int,
        column: str | int,
        *,
        at: Any = None,
        groups: Iterable[Iterable[Any]] | None = None,
    ) -> Self:
        """Put one test at a node, with a leaf for each branch, in place of what was there.

        With neither `at` nor `groups`, it is the column's best. Missing values go where the learner
        would send them.

        Parameters
        ----------
        node : int
        column : str or int
            A name or a position.
        at : number, date, time, duration or level, optional
            Values up to and including this one take the first branch.
        groups : list of lists, optional
            The categories of each branch. Those left out form one more.

        Returns
        -------
        self
        """
        described = self.column(column)
        return self._change(
            Split(self._node(node), described.name, *_written(described, at, groups))
        )

    def move(
        self, node: int, *, at: Any = None, groups: Iterable[Iterable[Any]] | None = None
    ) -> Self:
        """Move a node's threshold, or regroup its categories, and keep the tests below it.

        A test below that no longer divides its rows is dropped.

        Parameters
        ----------
        node : int
        at, groups
            As for `split`.

        Returns
        -------
        self
        """
        return self._change(Move(self._node(node), *_written(self.column_at(node), at, groups)))

    def prune(self, node: int) -> Self:
        """Turn a node into a leaf.

        Parameters
        ----------
        node : int

        Returns
        -------
        self
        """
        return self._change(Prune(self._node(node)))

    def grow(self, node: int = 0) -> Self:
        """Let the learner make a node's subtree anew, with its own settings and pruning.

        Parameters
        ----------
        node : int, default=0

        Returns
        -------
        self
        """
        return self._change(Grow(self._node(node)))

    def undo(self) -> Self:
        """Take back the last change.

        Returns
        -------
        self
        """
        if len(self._versions) == 1:
            raise InputError("There is no change to undo.")
        self._undone.append(self._versions.pop())
        return self

    def redo(self) -> Self:
        """Make again the change that was last taken back.

        Returns
        -------
        self
        """
        if not self._undone:
            raise InputError("There is no change to redo.")
        self._versions.append(self._undone.pop())
        return self

    def replay(self, steps: Iterable[Mapping[str, Any]]) -> Self:
        """Take steps that were written down. If one is refused, none is taken.

        Parameters
        ----------
        steps : list of dict
            As in `steps`. Each has an "action", which names a method from `split` to `redo`, and
            that method's arguments.

        Returns
        -------
        self
        """
        before = [*self._versions], [*self._undone]
        try:
            for step in steps:
                self._take(step)
        except BaseException:
            self._versions, self._undone = before
            raise
        return self

    def to_text(self, max_depth: int | None = None, *, lang: Language = "en") -> str:
        """Give the tree as indented text, with each node's number in brackets.

        Parameters
        ----------
        max_depth : int, optional
            Sum up whatever lies deeper than this.
        lang : {"en", "ru", "zh"}, default="en"

        Returns
        -------
        str
        """
        return to_text(self.tree, max_depth, lang, numbered=True)

    def __repr__(self) -> str:
        return self.to_text()

    def column(self, name: str | int) -> Column:
        """The column of this name or position, with all the categories that the rows have."""
        return self.training.schema.columns[self._position(name)]

    def column_at(self, node: int) -> Column:
        """The column that a node tests."""
        if (position := int(self.tree.nodes.column[self._node(node)])) < 0:
            raise InputError(f"Node {node} is a leaf, which has no test. Split it instead.")
        return self.column(position)

    def _take(self, record: Mapping[str, Any]) -> None:
        match read_step(record):
            case Split(node, column, at, groups):
                self.split(node, column, at=at, groups=groups)
            case Move(node, at, groups):
                self.move(node, at=at, groups=groups)
            case Prune(node):
                self.prune(node)
            case Grow(node):
                self.grow(node)
            case Undo():
                self.undo()
            case Redo():
                self.redo()

    def _change(self, step: Change) -> Self:
        tree, operations, schema = self.tree, self._operations, self.training.schema
        nodes, node, settings, grown = tree.nodes, step.node, tree.settings, None
        if isinstance(step, Prune):
            nodes = operations.prune(nodes, node)
        elif not nodes.weight[node]:
            raise InputError(f"No row reaches node {node}, so it can only be pruned.")
        elif isinstance(step, Grow):
            grown = operations.learn_at(nodes, node)
            nodes = graft(nodes, {node: grown.nodes})
        elif isinstance(step, Move):
            at = read_cut(step.at, schema.columns[nodes.column[node]])
            nodes = operations.move(nodes, node, at, step.groups)
        else:
            column = self._position(step.column)
            at = read_cut(step.at, schema.columns[column])
            nodes = operations.split(nodes, node, column, at, step.groups)
        value = values_from_counts(schema, settings, nodes)
        if settings.algorithm == "auto":
            # Its answers draw on an ensemble too, which the counts cannot give back.
            was_below, is_below = descendants(tree.nodes, node), descendants(nodes, node)
            value[~is_below] = tree.value[~was_below]
            if grown is not None:
                value[node], value[is_below] = grown.value[0], grown.value[1:]
        changed = with_pooled_values(schema, settings, nodes, value)
        if isinstance(step, Split | Move):
            refuse_reversals(changed, node=node)
        self._versions.append(_Version(changed, step))
        self._undone.clear()
        return self

    def _node(self, node: Any) -> int:
        n_nodes = len(self.tree.nodes)
        if not isinstance(node, Integral) or not 0 <= int(node) < n_nodes:
            raise InputError(
                f"There is no node {node!r}: the tree's nodes are numbered 0 to {n_nodes - 1}."
            )
        return int(node)

    def _position(self, column: Any) -> int:
        names = self.training.schema.names
        if isinstance(column, str) and column in names:
            return names.index(column)
        if isinstance(column, Integral) and 0 <= int(column) < len(names):
            return int(column)
        raise InputError(
            f"The model has no column {column!r}. Its {len(names):,} columns are "
            f"{first_few(names)}."
        )


def _written(column: Column, at: Any, groups: Any) -> tuple[Cut | None, Groups | None]:
    return written_cut(at, column), written_groups(groups, column)
