"""Putting a tree's arithmetic in order, as a document."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from gainwood.explain.arithmetic import work_out
from gainwood.explain.candidate_tables import candidate_table
from gainwood.explain.candidates import CandidateListing
from gainwood.explain.decisions import search_table, why_leaf, why_split
from gainwood.explain.detail import Detail
from gainwood.explain.document import Block, Derivation, Document, Paragraph, Section
from gainwood.explain.equations import Equations
from gainwood.explain.notation import Notation
from gainwood.explain.picture import picture_of
from gainwood.explain.row_listing import rows_table
from gainwood.explain.working import Working
from gainwood.runtime.memory import Ints
from gainwood.table.encoded import Training
from gainwood.tree.tree import Tree
from gainwood.words.conditions import describe
from gainwood.words.nodes import has_divided_rows
from gainwood.words.paths import Paths
from gainwood.words.values import show_value

# Categories named in the closing list of branches.
_MOST_BRANCH_VALUES = 3


@dataclass(frozen=True)
class Narrator:
    """Tells how a tree came from its training table.

    `row_numbers` are the rows' places in the user's table, if the rows are to be listed.
    `tabulated` are the columns whose every candidate split is shown.
    """

    tree: Tree
    training: Training
    notation: Notation
    detail: Detail
    row_numbers: Ints | None = None
    tabulated: tuple[int, ...] = ()

    def document(self, nodes: Sequence[int], remark: str, *, is_whole: bool) -> Document:
        """Explain these nodes. The explanation of a whole tree opens with its picture."""
        tree, say = self.tree, self.notation.say
        introduction: list[Block] = [Paragraph(self._method())]
        if is_whole:
            depth = int(tree.nodes.depth[max(nodes, default=0)]) + 1
            introduction += [
                Paragraph(say("intro.picture")),
                picture_of(tree, depth, self.notation.lang),
            ]
        if remark:
            introduction.append(Paragraph(remark))
        detail = self.detail
        workings = work_out(tree, self.training, nodes, detail.listed_splits, detail.minor_share)
        sections = {each.node: self._section(each) for each in workings}
        title = say(f"title.{tree.settings.algorithm}", target=show_value(tree.schema.target))
        ordered = tuple(sections[node] for node in nodes)
        return Document(title, self.notation.lang, tuple(introduction), ordered)

    @cached_property
    def _equations(self) -> Equations:
        return Equations(self.tree, self.notation, self.detail.terms)

    @cached_property
    def _paths(self) -> Paths:
        return Paths(self.tree)

    def _method(self) -> str:
        tree, notation = self.tree, self.notation
        keys: list[str] = [tree.settings.algorithm]
        if has_divided_rows(tree) and self.training.weights is None:
            keys.append("divided_rows")
        has_cuts = any(column.kind != "category" for column in tree.schema.columns)
        if tree.settings.algorithm == "c45" and has_cuts:
            keys.append("lowered_cut")
        if tree.settings.monotonic:
            keys.append("monotonic")
        keys += ["costs", "rounding"] if tree.settings.has_costs else ["rounding"]
        base, target = notation.show_base(notation.base), show_value(tree.schema.target)
        keys = [f"criterion.{notation.criterion}.meaning", *(f"intro.{key}" for key in keys)]
        fields = {"unit": notation.unit, "base": base, "target": target}
        return notation.sentences([notation.say(key, **fields) for key in keys])

    def _section(self, working: Working) -> Section:
        notation, node = self.notation, working.node
        path = notation.path(self._paths[node].values())
        heading = notation.say("title.node" if node else "title.root", node=node, path=path)
        return Section(heading, tuple(self._blocks(working)), node)

    def _blocks(self, working: Working) -> Iterator[Block]:
        tree, notation = self.tree, self.notation
        if not working.counts.any():
            yield Paragraph(notation.sentences(why_leaf(tree, working, notation)), is_decision=True)
            return
        yield Paragraph(self._contents(working))
        if self.row_numbers is not None:
            most = self.detail.rows
            yield rows_table(tree, self.training, working, self.row_numbers, notation, most)
            if most is not None and len(working.rows) > most:
                yield Paragraph(notation.say("node.more_rows", count=len(working.rows) - most))
        yield Derivation("", (self._equations.of_node(working),))
        if working.is_searched:
            tested = self._paths[working.node]
            yield from CandidateListing(
                tree, self.training, notation, self.detail, self._equations, working, tested
            ).blocks()
            for at in self.tabulated:
                yield from candidate_table(
                    tree, self.training, working, at, notation, self.detail.candidates
                )
        yield from search_table(tree, working, notation)
        reasons = (why_leaf if working.taken is None else why_split)(tree, working, notation)
        yield Paragraph(notation.sentences(reasons), is_decision=True)
        if working.taken is not None:
            yield Paragraph(self._branches(working.node))

    def _contents(self, working: Working) -> str:
        tree, notation = self.tree, self.notation
        rows = notation.count(working.counts.sum())
        if tree.is_regression:
            mean = notation.figure(tree.nodes.mean[working.node])
            return notation.say("node.mean", rows=rows, mean=mean)
        classes = notation.classes(working.counts, tree.schema.classes, self.detail.terms)
        return notation.say("node.classes", rows=rows, classes=classes)

    def _branches(self, node: int) -> str:
        notation = self.notation
        pairs = list(zip(self._paths.branches(node), self.tree.nodes.children(node), strict=True))
        branches = [
            notation.say(
                "choice.branch",
                branch=describe(
                    condition, with_name=False, lang=notation.lang, most_values=_MOST_BRANCH_VALUES
                ),
                node=child,
            )
            for condition, child in pairs[: self.detail.terms]
        ]
        if len(branches) < len(pairs):
            branches.append("…")
        return notation.say(
            "choice.branches", branches=notation.say("sign.semicolon").join(branches)
        )
