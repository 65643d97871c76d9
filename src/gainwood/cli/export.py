"""`gainwood export`."""

from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from typer import Option

from gainwood.cli.options import Lang, ModelFile, Output
from gainwood.cli.progress import working
from gainwood.cli.terminal import check_output, deliver
from gainwood.errors import InputError

Format = Literal[
    "text", "rules", "svg", "png", "pdf", "html", "dot", "mermaid", "tikz", "sql", "python", "onnx"
]


class _Printer(NamedTuple):
    method: str
    """Of a fitted model."""
    suffixes: tuple[str, ...]
    options: tuple[str, ...] = ()


_DEPTH_AND_LANGUAGE = ("max_depth", "lang")
_PRINTERS: dict[Format, _Printer] = {
    "text": _Printer("to_text", (".txt",), _DEPTH_AND_LANGUAGE),
    "rules": _Printer("rules", (), ("lang",)),
    "svg": _Printer("to_svg", (".svg",), _DEPTH_AND_LANGUAGE),
    "png": _Printer("to_png", (".png",), _DEPTH_AND_LANGUAGE),
    "pdf": _Printer("to_pdf", (".pdf",), _DEPTH_AND_LANGUAGE),
    "html": _Printer("to_html", (".html", ".htm"), ("lang",)),
    "dot": _Printer("to_dot", (".dot", ".gv"), _DEPTH_AND_LANGUAGE),
    "mermaid": _Printer("to_mermaid", (".mmd", ".mermaid"), _DEPTH_AND_LANGUAGE),
    "tikz": _Printer("to_tikz", (".tex", ".tikz"), _DEPTH_AND_LANGUAGE),
    "sql": _Printer("to_sql", (".sql",), ("dialect", "output", "fold_names")),
    "python": _Printer("to_python", (".py",)),
    "onnx": _Printer("to_onnx", (".onnx",)),
}
_FLAGS = {
    "max_depth": "--max-depth",
    "lang": "--lang",
    "dialect": "--dialect",
    "output": "--select",
    "fold_names": "--fold-names",
}


def export(
    model: ModelFile,
    form: Annotated[
        Format | None,
        Option("--format", "-f", help="By default, what the name after -o suggests, or text."),
    ] = None,
    output: Output = None,
    dialect: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="For SQL: duckdb (the default), sqlite, postgres, mysql (also MariaDB), spark, "
            "bigquery, snowflake or tsql (SQL Server).",
        ),
    ] = None,
    select: Annotated[
        Literal["label", "probabilities", "leaf"] | None,
        Option(help="For SQL: what to compute. By default, the label."),
    ] = None,
    fold_names: Annotated[
        bool,
        Option(
            "--fold-names",
            help="For SQL: write names as the database stores unquoted ones, such as in capitals "
            "in Snowflake.",
        ),
    ] = False,
    max_depth: Annotated[
        int | None, Option(min=0, metavar="N", help="For text and pictures: show only N levels.")
    ] = None,
    lang: Lang = "en",
) -> None:
    """Write a saved model as text, rules, a picture, SQL, Python or ONNX."""
    check_output(output, model, writes_images=True)
    form = (
        form or _suggested_format(output) or ("sql" if dialect or select or fold_names else "text")
    )
    printer = _PRINTERS[form]
    given = {
        "max_depth": max_depth,
        "lang": None if lang == "en" else lang,
        "dialect": dialect,
        "output": select,
        "fold_names": fold_names or None,
    }
    options = {name: value for name, value in given.items() if value is not None}
    for name in options:
        if name not in printer.options:
            formats = ", ".join(other for other in _PRINTERS if name in _PRINTERS[other].options)
            raise InputError(f"{_FLAGS[name]} does not apply to {form}, only to {formats}.")
    from gainwood.model import Model
    from gainwood.tree.model_file import load

    write = getattr(Model(load(model)), printer.method)
    with working("Exporting"):
        content = _content(write(**options))
    deliver(content, output)


def _suggested_format(output: Path | None) -> Format | None:
    if output is None or not output.suffix:
        return None
    for form, printer in _PRINTERS.items():
        if output.suffix.lower() in printer.suffixes:
            return form
    raise InputError(
        f"The name {output.name} suggests no format. Give --format with one of "
        f"{', '.join(_PRINTERS)}."
    )


def _content(result: Any) -> str | bytes:
    if hasattr(result, "SerializeToString"):
        return bytes(result.SerializeToString())
    return result if isinstance(result, bytes) else str(result).rstrip("\n") + "\n"
