"""How good a fitted model is, and where its risk lies."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from gainwood.errors import InputError
from gainwood.model.fitted import HasTree

if TYPE_CHECKING:
    from gainwood.quality import Quality, Segments
    from gainwood.words.languages import Language


class QualityMethods(HasTree):
    """Scores and segments. They need rows in memory, not a Dask DataFrame."""

    def segments(
        self,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        lang: "Language" = "en",
    ) -> "Segments":
        """List the leaves by the positive class's rate or, in regression, by their mean.

        Parameters
        ----------
        X : table, optional
            Other rows, such as next month's, to put beside the training figures. This adds the
            population stability index, and names the leaves and tested columns that have shifted.
        y : column, optional
            Their outcomes. Without them, the rows have shares but no rates.
        sample_weight, groups
            As for `evaluate`.
        lang : {"en", "ru", "zh"}, default="en"

        Returns
        -------
        Segments
            Print it, or take its `to_frame()` and its `shift`.
        """
        from gainwood.quality import segments

        return segments(
            self.tree_, X, y, sample_weight, groups=groups, lang=lang, n_jobs=self.n_jobs
        )

    def evaluate(
        self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None
    ) -> "Quality":
        """Score the model, as it is, on rows that it was not fitted on.

        Parameters
        ----------
        X, y
            The rows and their outcomes. A label that the model has not met counts as a miss.
        sample_weight : column of numbers, optional
        groups : str or column, optional
            The name of a column of X, or a value for each row. The intervals take the rows of a
            group for one observation. By default, the groups are those of a repeated identifier.

        Returns
        -------
        Quality
            Print it, or take its `to_text(lang)` or `score("auc")`.
        """
        from gainwood.quality import evaluate

        return evaluate(self.tree_, X, y, sample_weight, groups=groups, n_jobs=self.n_jobs)

    def assess(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        time: Any = None,
        test: Sequence[Any] | None = None,
    ) -> "Quality":
        """Estimate how the model will do on new rows, and what other sizes would score.

        Its learner is run again on part of the rows and scored on the rest: by cross-validation,
        or on one hold-out if the table is large. Copies of a row stay in one fold.

        Parameters
        ----------
        X, y, sample_weight
            What the model was fitted on.
        groups : str or column, optional
            The name of a column of X, or a value for each row. The rows of a group stay in one
            fold. By default, the groups are those of a repeated identifier.
        time : str or column, optional
            Dates or numbers, given likewise. Learn from earlier rows and score the latest fifth.
        test : tuple, optional
            Score the model itself on these other rows: (X, y) or (X, y, sample_weight).

        Returns
        -------
        Quality
            Print it, or take its `to_text(lang)` or `score("auc")`.

        Raises
        ------
        InputError
            If there are too few rows for an estimate to mean anything, or if the tree was edited
            and there is no `test`.
        """
        from gainwood.quality import assess
        from gainwood.quality.folds import FEWEST_ROWS

        quality = assess(
            self.tree_, X, y, sample_weight, groups=groups, time=time, test=test, n_jobs=self.n_jobs
        )
        if quality is None and self.tree_.is_edited:
            raise InputError(
                "This tree was edited or recounted, which further fits cannot repeat. Score it on "
                "rows that it has not seen: give them as `test`, or call `evaluate`."
            )
        if quality is None:
            raise InputError(
                f"Quality is not estimated from fewer than {FEWEST_ROWS} different rows. Give "
                "other rows as `test`."
            )
        return quality
