"""A fitted model as a program that predicts without gainwood."""

from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from gainwood.model.fitted import HasTree

if TYPE_CHECKING:
    from onnx import ModelProto

    from gainwood.export.dialects import DialectName
    from gainwood.export.sql import SqlOutput


class ExportMethods(HasTree):
    """SQL, Python and ONNX."""

    def to_sql(
        self,
        dialect: "DialectName" = "duckdb",
        *,
        output: "SqlOutput" = "label",
        fold_names: bool = False,
    ) -> str:
        """Give SQL that predicts as the model does.

        Parameters
        ----------
        dialect : str, default="duckdb"
            duckdb, sqlite, postgres, mysql (also MariaDB), spark, bigquery, snowflake or tsql
            (SQL Server).
        output : {"label", "probabilities", "leaf"}, default="label"
            What to compute: as `predict`, `predict_proba` or `apply` does.
        fold_names : bool, default=False
            For a table that was created without quotes around its names: write them as the
            database then stores them, in capitals in Snowflake and small letters in PostgreSQL.

        Returns
        -------
        str
            An expression to put after SELECT. For probabilities, a list of one for each class,
            named ``probability_<label>`` or, if the database cannot take those names,
            ``probability_of_class_<position>``.

        Raises
        ------
        InputError
            If the database cannot run this tree exactly.
        """
        from gainwood.export.sql import to_sql

        return to_sql(self.tree_, dialect, output=output, fold_names=fold_names)

    def to_python(self) -> str:
        """Give a module whose ``predict``, ``predict_proba`` and ``apply`` answer one row.

        Returns
        -------
        str
            Its source, which needs Python 3.9 or later and nothing else.
        """
        from gainwood.export.python import to_python

        return to_python(self.tree_)

    def to_onnx(self) -> "ModelProto":
        """Give an ONNX model that takes the original columns. Needs the `onnx` extra.

        Returns
        -------
        onnx.ModelProto
            For onnxruntime 1.17 or later. Its inputs are vectors, one for each column that the tree
            tests. Its outputs are ``prediction``, ``probabilities`` (not in regression) and
            ``node``.
        """
        from gainwood.export.onnx import to_onnx

        return to_onnx(self.tree_)

    def onnx_inputs(self, X: Any) -> dict[str, NDArray[Any]]:
        """Give a table as the inputs of `to_onnx()`.

        Parameters
        ----------
        X : table
            As for `predict`.

        Returns
        -------
        dict of ndarray
            By input name, as onnxruntime takes them.
        """
        from gainwood.export.onnx_inputs import onnx_inputs

        return onnx_inputs(self.tree_, X)
