"""A fitted model in words: its outline, its rules, its reasons and its arithmetic."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

from gainwood.model.fitted import HasTree

if TYPE_CHECKING:
    from gainwood.explain import Explanation
    from gainwood.words.languages import Language
    from gainwood.words.rules import Rules


class WordMethods(HasTree):
    """Text for people."""

    def to_text(self, max_depth: int | None = None, *, lang: "Language" = "en") -> str:
        """Give the tree as indented text, one branch a line.

        Parameters
        ----------
        max_depth : int, optional
            Sum up whatever lies deeper than this.
        lang : {"en", "ru", "zh"}, default="en"

        Returns
        -------
        str
        """
        from gainwood.words.text import to_text

        return to_text(self.tree_, max_depth=max_depth, lang=lang)

    def rules(self, *, lang: "Language" = "en") -> "Rules":
        """Give one rule for each leaf.

        Parameters
        ----------
        lang : {"en", "ru", "zh"}, default="en"

        Returns
        -------
        Rules
            Print it, or take its `records()` or `to_frame()`.
        """
        from gainwood.words.rules import rules

        return rules(self.tree_, lang)

    def why(self, row: Any, *, lang: "Language" = "en") -> str:
        """Say in plain words why a row gets its prediction.

        Parameters
        ----------
        row : dict, sequence, pandas Series or table of one row
            As for `predict_one`.
        lang : {"en", "ru", "zh"}, default="en"

        Returns
        -------
        str
        """
        from gainwood.words.why import why

        return why(self.tree_, row, lang)

    def explain(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        node: int | Iterable[int] | None = None,
        *,
        depth: int | None = None,
        base: float | Literal["e"] = 2,
        digits: int = 4,
        rows: bool = False,
        lang: "Language" = "en",
        full: bool = False,
        brief: bool = False,
        candidates: bool | str | Iterable[str] = False,
        validation: tuple[Any, ...] | None = None,
    ) -> "Explanation":
        """Show the arithmetic behind each split.

        Parameters
        ----------
        X, y, sample_weight
            What the model was fitted on; it keeps no rows itself.
        node : int or iterable of int, optional
            Only these nodes. The root is 0, and the others are numbered level by level.
        depth : int, optional
            Every node down to this depth; the root is at 0.
        base : float or "e", default=2
            Of the logarithms: 2 gives bits.
        digits : int, default=4
            How many decimals to print.
        rows : bool, default=False
            List the rows at each node, numbered from 1.
        lang : {"en", "ru", "zh"}, default="en"
        full : bool, default=False
            Abridge nothing. Otherwise a large tree is cut to its first nodes, and a wide table to
            the best splits at each.
        brief : bool, default=False
            Work out only the chosen split at each node, and list only its best rivals.
        candidates : bool, str or iterable of str, default=False
            List every threshold or grouping of these columns or, if True, of all.
        validation : tuple, optional
            ``(X, y)`` or ``(X, y, sample_weight)`` of other rows. Show how pruning on them would
            go, while growing and afterwards.

        Returns
        -------
        Explanation
            Print it, or take its `to_markdown()`, `to_latex()` or `to_html()`.

        Raises
        ------
        InputError
            If the table is not the one that the model was fitted on.
        """
        from gainwood.explain import explain

        return explain(
            self.tree_,
            X,
            y,
            sample_weight,
            node,
            depth=depth,
            base=base,
            digits=digits,
            rows=rows,
            lang=lang,
            full=full,
            brief=brief,
            candidates=candidates,
            validation=validation,
        )
