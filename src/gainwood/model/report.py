"""A fitted model as an interactive page."""

from typing import Any

from gainwood.model.fitted import HasTree


class ReportMethods(HasTree):
    """The report."""

    def to_html(
        self,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
        *,
        with_quality: bool = True,
        n_jobs: int | None = None,
    ) -> str:
        """Give a report as one page, which needs no network and holds no training rows.

        Parameters
        ----------
        X, y, sample_weight : optional
            What the model was fitted on. It adds each node's arithmetic and histogram, and the
            tree's quality on rows that it has not seen.
        with_quality : bool, default=True
            False skips the further fits that measure that quality.
        n_jobs : int, optional
            Threads for those fits; by default, the model's own.

        Returns
        -------
        str
        """
        from gainwood.report import to_html

        n_jobs = self.n_jobs if n_jobs is None else n_jobs
        return to_html(self.tree_, X, y, sample_weight, with_quality=with_quality, n_jobs=n_jobs)
