"""Arguments and options that belong to no group."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gainwood.words.languages import Language

Data = Annotated[
    Path,
    Argument(
        metavar="DATA",
        readable=False,
        help="A CSV, xlsx, Parquet, JSON, ARFF, SPSS, Stata or SAS file, or - for standard input.",
    ),
]
LargeData = Annotated[
    Path,
    Argument(
        metavar="DATA",
        readable=False,
        help="A CSV, xlsx, Parquet, JSON, ARFF, SPSS, Stata or SAS file, a folder or quoted glob "
        "of Parquet or CSV files, or - for standard input.",
    ),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on the Dask cluster at this address.")
]
ModelFile = Annotated[
    Path, Argument(metavar="MODEL", readable=False, help="A model saved by 'gainwood fit -o'.")
]
Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", readable=False, help="Write to this file."),
]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Lang = Annotated[Language, Option("--lang", help="The language of the output.")]
Base = Annotated[str, Option("--base", metavar="BASE", help="Of the logarithms: 2, e, 10, ...")]
Nodes = Annotated[
    list[int] | None,
    Option("--node", metavar="N", min=0, help="Only this node; the root is 0. Repeatable."),
]
Depth = Annotated[
    int | None, Option(metavar="N", min=0, help="Every node down to this depth; the root is at 0.")
]
