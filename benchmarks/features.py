"""The time of everything but fitting and predicting. Prints Markdown.

    python benchmarks/features.py [--only trees|commands] [--processor-time]

The trees are unpruned, with 8, 300 and 10,000 leaves, on 10 numbers and 2 categories. Each feature
has been used once before it is timed, so imports are not counted. A command is a process of its
own, timed from start to exit. Short jobs take the best of three runs.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from workloads import SHARED, classes_of, signal

import gainwood as gw
from gainwood.errors import InputError

GAINWOOD = [sys.executable, "-m", "gainwood"]
EXAMPLES = Path(__file__).parents[1] / "examples"
ROWS_FOR_LEAVES = {8: 200, 300: 3000, 10_000: 80_000}
SHORT_SECONDS = 0.4


def processor_time():
    return time.process_time() + sum(os.times()[2:4])


def timed(job, clock, repeats=3):
    """The job's best time, as text."""
    times = []
    while len(times) < repeats and sum(times) < repeats * SHORT_SECONDS:
        start = clock()
        try:
            job()
        except InputError:
            return "refused"
        times.append(clock() - start)
    return f"{min(times):.2f} s" if min(times) >= 0.1 else f"{1000 * min(times):.2g} ms"


def make_table(n_rows):
    rng = np.random.default_rng(n_rows)
    values = rng.standard_normal((n_rows, 12))
    columns = {f"x{at}": values[:, at].round(3) for at in range(2, 12)}
    for at in range(2):
        columns[f"x{at}"] = np.array(list("dbfaec"))[classes_of(values[:, at], 6)]
    return pl.DataFrame(columns), np.array(["no", "yes"])[classes_of(signal(values, rng, 1.5), 2)]


def features(n_leaves, folder):
    """The jobs for a tree of this size, and its true number of leaves."""
    X, y = make_table(ROWS_FOR_LEAVES[n_leaves])
    model = gw.TreeClassifier(search="greedy", prune=False, max_leaves=n_leaves).fit(X, y)
    path, row = folder / f"{n_leaves}.json", X.row(0, named=True)
    return model.get_n_leaves(), {
        "save": lambda: model.save(path),
        "load": lambda: gw.load(path),
        "to_text": model.to_text,
        "rules": lambda: str(model.rules()),
        "why": lambda: model.why(row),
        "explain": lambda: str(model.explain(X, y)),
        "to_svg": model.to_svg,
        "to_png": model.to_png,
        "to_pdf": model.to_pdf,
        "to_dot": model.to_dot,
        "to_mermaid": model.to_mermaid,
        "to_tikz": model.to_tikz,
        "to_html, the tree alone": model.to_html,
        "to_html, with arithmetic": lambda: model.to_html(X, y, with_quality=False),
        "to_html, with arithmetic and quality": lambda: model.to_html(X, y),
        "to_sql": model.to_sql,
        "to_python": model.to_python,
        "to_onnx": model.to_onnx,
    }


def time_trees(folder, clock):
    sizes, jobs = zip(*(features(size, folder) for size in ROWS_FOR_LEAVES), strict=True)
    print("| Feature | " + " | ".join(f"{size:,} leaves" for size in sizes) + " |")
    print("|---|" + "--:|" * len(sizes))
    for name, warm_up in jobs[0].items():
        warm_up()
        print(f"| {name} | {' | '.join(timed(each[name], clock) for each in jobs)} |", flush=True)


def time_commands(folder, clock):
    def run(*command, cache=None):
        environment = os.environ | ({"NUMBA_CACHE_DIR": str(folder / cache)} if cache else {})
        subprocess.run(command, env=environment, cwd=folder, capture_output=True, check=True)

    def report(name, job, repeats=3):
        print(f"| {name} | {timed(job, clock, repeats)} |", flush=True)

    X, y = make_table(100_000)
    X.with_columns(label=y).write_parquet(folder / "table.parquet")
    python, gainwood = partial(run, sys.executable, "-c"), partial(run, *GAINWOOD)
    ten_rows = partial(gainwood, "fit", EXAMPLES / "liangshan.csv")
    large = partial(gainwood, "fit", "table.parquet", cache="first")
    print("| Command | Time |\n|---|--:|")
    report("Python doing nothing", partial(python, "pass"))
    report("import gainwood", partial(python, "import gainwood"))
    report(
        "from gainwood import TreeClassifier",
        partial(python, "from gainwood import TreeClassifier"),
    )
    report("gainwood --help", partial(gainwood, "--help"))
    report("gainwood fit, ten rows, no kernel cache", partial(ten_rows, cache="empty"), 1)
    report("gainwood fit, 100,000 rows, first compilation", large, 1)
    report("gainwood fit, 100,000 rows, again", large, 1)
    report("gainwood fit, ten rows, with a kernel cache", partial(ten_rows, cache="first"))
    churn = SHARED / "business" / "telco-churn.csv.gz"
    if churn.exists():
        fit_churn = partial(gainwood, "fit", churn, "--target", "churn", cache="churn")
        report("gainwood fit, telco-churn, first compilation", fit_churn, 1)
        report("gainwood fit, telco-churn, again", fit_churn)
    flights, page = SHARED / "data" / "large" / "flights.parquet", folder / "flights.html"
    if flights.exists():
        write_page = partial(gainwood, "report", flights, "-o", page, cache="first")
        write_page()  # Compiles what the fits above did not need.
        report("gainwood report, flights", write_page, 1)
        print(f"\nThe report for flights has {page.stat().st_size / 1e6:.2f} MB.")


def main():
    parts = {"trees": time_trees, "commands": time_commands}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--processor-time", action="store_true", help="for a busy machine")
    arguments = parser.parse_args()
    clock = processor_time if arguments.processor_time else time.perf_counter
    with tempfile.TemporaryDirectory() as folder:
        for name in [arguments.only] if arguments.only else parts:
            parts[name](Path(folder), clock)
            print()


if __name__ == "__main__":
    main()
