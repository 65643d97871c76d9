"""Time and memory on tables in partitions, and the same fit in Spark MLlib. Prints Markdown.

    python benchmarks/large.py --folder /tmp/large --rows 12_500_000 25_000_000 50_000_000
    python benchmarks/large.py --folder /tmp/large --rows 10_000_000 --spark

The table is 20 columns of float32 and two classes, in Parquet files of 500,000 rows that are
written once and kept. Each fit is a process of its own, timed from start to exit, reading included.
Memory is the most that it and its children held resident. Spark needs Java and the `spark`
dependency group; it runs in local mode on 127.0.0.1.
"""

import argparse
import json
import os
import pickle
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
import psutil

N_COLUMNS, FILE_ROWS, TEST_ROWS = 20, 500_000, 200_000
NAMES = [f"x{at}" for at in range(N_COLUMNS)]
GAINWOOD = [sys.executable, "-m", "gainwood"]


def make_table(n_rows, seed):
    """Half of the columns bear on the label, some only in pairs, under noise."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((N_COLUMNS, n_rows), dtype=np.float32)
    signal = x[0] + x[1] * x[2] + np.sin(2 * x[3]) + np.abs(x[4]) - 0.8 + 0.3 * x[5:10].sum(axis=0)
    label = (signal + 0.5 * rng.standard_normal(n_rows) > 0).astype(np.int32)
    return pl.DataFrame(dict(zip(NAMES, x, strict=True)) | {"label": label})


def table_folder(folder, n_rows):
    """A folder of that many rows. Tables of different sizes share their first files."""
    table = folder / f"rows-{n_rows}"
    table.mkdir(parents=True, exist_ok=True)
    for number, start in enumerate(range(0, n_rows, FILE_ROWS), start=1):
        size = min(FILE_ROWS, n_rows - start)
        kept, listed = folder / f"{number}-{size}.parquet", table / f"part-{number}.parquet"
        if not kept.exists():
            draft = kept.with_suffix(".part")
            make_table(size, number).write_parquet(draft, compression="snappy")
            draft.rename(kept)
        if not listed.exists():
            listed.hardlink_to(kept)
    return table


def measure(command):
    """Run a command: (seconds, processor seconds, peak gigabytes, its output)."""
    start, used, peak = time.perf_counter(), {}, 0
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=errors)
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                used |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
            except psutil.Error:
                pass  # One of them has just ended.
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        output.seek(0), errors.seek(0)
        if process.returncode:
            sys.exit(errors.read().decode()[-3000:])
        return seconds, sum(used.values()), peak / 1e9, output.read()


def report(who, n_rows, measured, leaves="", accuracy=None):
    seconds, processor, peak, _ = measured
    right = "" if accuracy is None else f"{accuracy:.2%}"
    cells = [who, f"{n_rows:,}", f"{seconds:.1f}", f"{processor:.1f}", f"{peak:.2f}", leaves, right]
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def run_gainwood(table, n_rows, options, scratch):
    import gainwood as gw

    path = scratch / "model.json"
    settings = ["--algorithm", options.algorithm, "--jobs", options.cores, "--no-quality"]
    settings += ["--max-depth", options.depth] * bool(options.depth)
    settings += ["--no-prune"] * (not options.prune)
    measured = measure([*GAINWOOD, "fit", table, *settings, "-o", path])
    model, test = gw.load(path), make_table(TEST_ROWS, 0)
    accuracy = (model.predict(test) == test["label"].to_numpy()).mean()
    report("gainwood fit", n_rows, measured, model.get_n_leaves(), accuracy)
    if options.predict:
        written = scratch / "predictions.parquet"
        report(
            "gainwood predict", n_rows, measure([*GAINWOOD, "predict", path, table, "-o", written])
        )
        last = pl.read_parquet(table / f"part-{-(-n_rows // FILE_ROWS)}.parquet")
        tail = pl.scan_parquet(written).slice(n_rows - last.height).collect()
        assert tail.equals(last.with_columns(prediction=model.predict(last)), null_equal=True)


def print_traffic(table, options):
    """Fit in this process, and add up what the partitions answer at each level."""
    import dask.dataframe as dd

    import gainwood as gw
    from gainwood.cluster import handover, source
    from gainwood.engine.shards import Divide

    depth, passes, sizes, handed = [0], Counter(), [], []
    ask, ask_piece, cut_out = source.DaskSource.ask, source._ask_piece, handover._cut_out

    def counting_ask(self, questions):
        passes[depth[0]] += 1
        answers = ask(self, questions)
        if isinstance(questions[0], Divide):
            depth[0] = int(questions[0].raw.first.depth) + 1
        return answers

    def weighing_ask_piece(reader, questions, *pieces):
        answers, held = ask_piece(reader, questions, *pieces)
        sizes.append((depth[0], type(questions[0]).__name__, len(pickle.dumps(answers))))
        return answers, held

    def weighing_cut_out(*given):
        arrays = cut_out(*given)
        handed.append(sum(array.nbytes for array in arrays.values()))
        return arrays

    with (
        patch.object(source.DaskSource, "ask", counting_ask),
        patch.object(source, "_ask_piece", weighing_ask_piece),
        patch.object(handover, "_cut_out", weighing_cut_out),
    ):
        learner = gw.TreeClassifier(prune=options.prune, max_depth=options.depth or None)
        learner.fit(dd.read_parquet(table), "label")
    print("\n| level | passes | counts, MB | values, MB |\n|--:|--:|--:|--:|")
    for level, n_passes in passes.items():
        megabytes = Counter()
        for at, kind, size in sizes:
            megabytes[kind == "Gather"] += size / 1e6 * (at == level)
        print(f"| {level} | {n_passes} | {megabytes[False]:.1f} | {megabytes[True]:.1f} |")
    print(f"\nRows handed over to finish small nodes: {sum(handed) / 1e6:,.0f} MB\n")


def fit_in_spark(table, depth, cores):
    """Runs in a process of its own, and prints the fit's time, leaves and test accuracy."""
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import VectorAssembler
    from pyspark.sql import SparkSession

    spark = (
        SparkSession.builder.master(f"local[{cores}]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.driver.memory", "8g")
        .config("spark.ui.enabled", "false")
        .getOrCreate()
    )
    assembler = VectorAssembler(inputCols=NAMES, outputCol="features")
    start = time.perf_counter()
    rows = assembler.transform(spark.read.parquet(table)).select("features", "label")
    model = DecisionTreeClassifier(impurity="entropy", maxDepth=int(depth)).fit(rows)
    seconds = time.perf_counter() - start
    with tempfile.TemporaryDirectory() as scratch:
        make_table(TEST_ROWS, 0).write_parquet(Path(scratch, "test.parquet"))
        test = model.transform(assembler.transform(spark.read.parquet(scratch)))
        accuracy = test.filter("prediction = label").count() / TEST_ROWS
    print(json.dumps([seconds, (model.numNodes + 1) // 2, accuracy]))
    spark.stop()


def run_spark(table, n_rows, options):
    _, *used, output = measure(
        [sys.executable, __file__, "spark", table, options.depth, options.cores]
    )
    seconds, leaves, accuracy = json.loads(output.splitlines()[-1])
    report("Spark MLlib, without its start-up", n_rows, (seconds, *used, output), leaves, accuracy)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--folder", type=Path, required=True, help="where the tables are kept")
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000_000])
    parser.add_argument("--depth", type=int, default=8, help="0 for no limit")
    parser.add_argument("--cores", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--algorithm", default="auto", choices=["auto", "id3", "c45"])
    parser.add_argument("--prune", action="store_true", help="prune, which Spark does not")
    parser.add_argument("--predict", action="store_true", help="also stream out predictions")
    parser.add_argument("--spark", action="store_true", help="also fit in Spark MLlib")
    parser.add_argument("--traffic", action="store_true", help="also count passes and bytes")
    options = parser.parse_args()
    print(f"Depth {options.depth or 'unlimited'}, {options.cores} cores\n")
    print("| | rows | seconds | processor seconds | peak GB | leaves | test accuracy |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory(dir=options.folder.parent) as scratch:
        warm_up = table_folder(options.folder, FILE_ROWS)  # So that no compilation is timed.
        measure([*GAINWOOD, "fit", warm_up, "-a", options.algorithm, "--max-depth", 2])
        for n_rows in options.rows:
            table = table_folder(options.folder, n_rows)
            run_gainwood(table, n_rows, options, Path(scratch))
            if options.spark:
                run_spark(table, n_rows, options)
    if options.traffic:
        print_traffic(table, options)


if __name__ == "__main__":
    if sys.argv[1:2] == ["spark"]:
        fit_in_spark(*sys.argv[2:])
    else:
        main()
