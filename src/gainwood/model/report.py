"""A fitted model as an interactive page."""

from collections.abc import Sequence
from typing import Any

from gainwood.model.fitted import HasTree
from gainwood.words.languages import Language


class ReportMethods(HasTree):
    """The report."""

    def to_html(
        self,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        time: Any = None,
        test: Sequence[Any] | None = None,
        with_quality: bool = True,
        lang: Language = "en",
        n_jobs: int | None = None,
    ) -> str:
        """Give a report as one page, which needs no network and holds no training rows.

        Parameters
        ----------
        X, y, sample_weight : optional
            The table that the model was fitted on adds each node's arithmetic and histogram, and
            the tree's quality on rows that it has not seen. Any other table is scored as it is:
            its figures stand beside those from training, with what has shifted.
        groups, time, test : optional
            Which rows are kept from the tree to measure its quality, as for `assess`.
        with_quality : bool, default=True
            False skips the further fits that measure that quality.
        lang : {"en", "ru", "zh"}, default="en"
            The language of the page.
        n_jobs : int, optional
            Threads for those fits; by default, the model's own.

        Returns
        -------
        str
        """
        from gainwood.report import to_html

        return to_html(
            self.tree_,
            X,
            y,
            sample_weight,
            groups=groups,
            time=time,
            test=test,
            with_quality=with_quality,
            lang=lang,
            n_jobs=self.n_jobs if n_jobs is None else n_jobs,
        )
