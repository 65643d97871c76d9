"""Time gainwood beside its peers, in one run on two threads, and print Markdown.

uv run --group peers python benchmarks/speed.py [PART ...] [--quick]

To time another version, put its `src` on PYTHONPATH. Rows that it lacks say "cannot".
"""

import argparse
import math
import re
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import contenders
import numpy as np
import pandas as pd
import workloads
from contenders import PEERS, THREADS
from plot import ratio_plot

import gainwood as gw

SLOW_PEERS = ("YDF", "scikit-learn")
SLOW_PEERS_RUN_ON = ("numeric", "two-valued categories", "flights", "fars", "1,000 rows")
OTHER_LEARNERS = {
    "numeric": {"ID3": contenders.id3, "CART": contenders.cart},
    "two-valued categories": {"ID3": contenders.id3},
    "26 classes": {"CART": contenders.cart},
    "fars": {"CART": contenders.cart},
}
PASSES = 6
WEKA = Path("/usr/share/java/weka.jar")


def best_time(job, seconds=1.5, most_runs=200):
    """The least time of as many runs as fit in about `seconds`, and the last result."""
    times = []
    while not times or (sum(times) + min(times) < seconds and len(times) < most_runs):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return min(times), result


def quality(predict, load):
    answers = predict(load.X_test)
    if load.regression:
        return f"RMSE {np.sqrt(np.mean((answers - load.y_test) ** 2)):.3f}"
    return f"{np.mean(answers == load.y_test):.1%}"


def shown(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def header(title, *cells):
    print(f"\n### {title}\n")
    row(*cells)
    row(*["---"] * len(cells))


def warm_up(options):
    """Pay for every library's imports and compilation before any clock starts."""
    load = workloads.numeric(5000)
    for fit in (contenders.gainwood, *options.peers.values()):
        fit(load)(load.X)


def geometric_mean(values):
    return math.exp(np.mean(np.log(list(values))))


def ratio(ours, theirs):
    """The fastest peer's time over ours; NaN if either side did not run."""
    fastest = min(theirs, default=math.inf)
    return fastest / ours if math.isfinite(fastest + ours) else math.nan


def fit(options):
    def timed(learn, load):
        seconds, predict = best_time(lambda: learn(load), options.seconds)
        if predict is None:
            return math.inf, "cannot"
        return seconds, f"{shown(seconds)}, {quality(predict, load)}"

    header("Fit", "Table", "gainwood", *options.peers, "Ratio")
    ratios = {}
    for name, make in workloads.WORKLOADS.items():
        load = make()
        ours, cell = timed(contenders.gainwood, load)
        runs_slow_peers = options.all_peers or name in SLOW_PEERS_RUN_ON
        peers = [
            timed(learn, load)
            if runs_slow_peers or who not in SLOW_PEERS
            else (math.inf, "not run")
            for who, learn in options.peers.items()
        ]
        times = [seconds for seconds, _ in peers]
        ratios[name] = ratio(ours, times)
        row(name, cell, *(cell for _, cell in peers), f"{ratios[name]:.1f}")
        for learner, learn in OTHER_LEARNERS.get(name, {}).items():
            ours, cell = timed(learn, load)
            row(f"{name}, {learner}", cell, *[""] * len(peers), f"{ratio(ours, times):.1f}")
    ratios = {name: value for name, value in ratios.items() if not math.isnan(value)}
    if ratios:
        mean = geometric_mean(ratios.values())
        print(f"\nGeometric mean of the ratios, ID3's and CART's rows apart: **{mean:.1f}**.")
    if options.plot:
        options.plot.write_text(ratio_plot(ratios), encoding="utf-8")


def predict(options):
    header("Predict a million rows", "Table", "gainwood", *options.peers, "Ratio")
    text = workloads.real("flights")
    text.X, text.y = text.X.iloc[:100_000], text.y[:100_000]
    loads = {
        "array": workloads.numeric(100_000),
        "array, depth 20": workloads.numeric(100_000, depth=20),
        **{f"array of codes, {n} values": workloads.category_codes(n) for n in (2, 5, 15)},
        "array of int8 codes, 15 values": workloads.category_codes(15, dtype=np.int8),
        "flights, text": text,
    }
    for name, load in loads.items():
        X = (
            pd.concat([load.X] * 10, ignore_index=True)
            if load is text
            else np.tile(load.X, (10, 1))
        )
        models = [learn(load) for learn in (contenders.gainwood, *options.peers.values())]
        times = [best_time(partial(model, X), options.seconds / 2)[0] for model in models]
        row(name, *map(shown, times), f"{ratio(times[0], times[1:]):.1f}")
    model = contenders.gainwood(text).__self__
    one_frame = text.X.iloc[:1]
    one_dict = one_frame.to_dict("records")[0]
    for label, job in [
        ("`predict_one`", lambda: [model.predict_one(one_dict) for _ in range(1000)]),
        ("A one-row DataFrame", lambda: [model.predict(one_frame) for _ in range(1000)]),
    ]:
        print(f"\n{label} of flights: {best_time(job, 0.5)[0] * 1000:.1f} µs.")


def weka_seconds(classifier, X, y):
    """The training time that Weka itself reports."""
    frame, lines = X.assign(target=[f"c{label}" for label in y]), ["@relation table"]
    for at, (name, column) in enumerate(frame.items()):
        kind = "numeric"
        if not pd.api.types.is_numeric_dtype(column):
            codes, values = pd.factorize(column, sort=True)
            frame[name] = pd.Series(codes, frame.index, "Int64").mask(codes < 0)
            kind = "{" + ",".join(map(str, range(len(values)))) + "}"
        lines.append(f"@attribute a{at} {kind}")
    cells = frame.to_csv(header=False, index=False, na_rep="?")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.arff")
        path.write_text("\n".join([*lines, "@data", cells]))
        command = ["java", "-Xmx6g", "-cp", WEKA, f"weka.classifiers.trees.{classifier}"]
        output = subprocess.check_output([*command, "-t", path, "-no-cv", "-o"], text=True)
    return float(re.search(r"build model: ([\d.]+)", output)[1])


def classic(options):
    from sklearn.feature_selection import mutual_info_classif

    header("ID3, C4.5 and ranking", "Job", "gainwood", "Peer", "Ratio")
    fars, flights = workloads.real("fars"), workloads.real("flights")
    X, y = pd.concat([fars.X, fars.X_test]), np.concatenate([fars.y, fars.y_test])
    text, numbers = X.select_dtypes("str"), workloads.numeric(100_000)
    for name, estimator, peer, table, labels in [
        ("ID3, the text columns of fars", gw.ID3Classifier(min_gain=0), "Id3", text, y),
        ("C4.5, fars", gw.C45Classifier(), "J48", X, y),
        (
            "C4.5, 100,000 flights",
            gw.C45Classifier(),
            "J48",
            flights.X[:100_000],
            flights.y[:100_000],
        ),
        (
            "C4.5, 100,000 × 20 numbers",
            gw.C45Classifier(),
            "J48",
            pd.DataFrame(numbers.X),
            numbers.y,
        ),
    ]:
        estimator.set_params(n_jobs=THREADS).fit(table[:5000], labels[:5000])
        ours, _ = best_time(lambda e=estimator, X=table, y=labels: e.fit(X, y))
        theirs = weka_seconds(peer, table, labels)
        row(name, shown(ours), f"Weka {peer}, {shown(theirs)}", f"{theirs / ours:.1f}")
    load = workloads.framed([12] * 20)
    codes = np.stack([column.cat.codes for _, column in load.X.items()], axis=1)
    ours, _ = best_time(lambda: gw.rank_columns(load.X, load.y))
    theirs, _ = best_time(lambda: mutual_info_classif(codes, load.y, discrete_features=True))
    peer = f"`mutual_info_classif`, {shown(theirs)}"
    row("`rank_columns`, 1,000,000 × 20 categories", shown(ours), peer, f"{theirs / ours:.1f}")


def default(options):
    from lightgbm import LGBMClassifier, LGBMRegressor

    def best_times(load):
        ours = (gw.TreeRegressor if load.regression else gw.TreeClassifier)(n_jobs=THREADS)
        theirs = (LGBMRegressor if load.regression else LGBMClassifier)(n_jobs=THREADS, verbose=-1)
        jobs = (partial(model.fit, load.X, load.y) for model in (ours, theirs))
        return [best_time(job, options.seconds / 5)[0] for job in jobs]

    business = list(workloads.business())
    loads = business + [("numeric", workloads.numeric(n)) for n in (100, 10_000, 60_000)]
    # On a virtual machine LightGBM is half as slow again for many seconds at a time, so each table
    # is timed in several passes.
    times = np.min([[best_times(load) for _, load in loads] for _ in range(PASSES)], axis=0)
    shares = times[:, 0] / times[:, 1]
    header("The default fit", "Table", "Rows", "gainwood", "LightGBM", "Share of LightGBM's time")
    for (name, load), pair, share in zip(loads, times, shares, strict=True):
        row(name, f"{len(load.y):,}", *map(shown, pair), f"{share:.2f}")
    mean = geometric_mean(shares[: len(business)])
    print(f"\nGeometric mean over the business tables: **{mean:.2f}**.")


def million(options):
    header("The default tree on a million rows", "Learner", "Time", "Accuracy")
    load, model = workloads.numeric(depth=20), gw.TreeClassifier(n_jobs=THREADS)
    seconds, _ = best_time(lambda: model.fit(load.X, load.y), 3)
    row(
        f"`TreeClassifier()`, {model.get_n_leaves():,} leaves",
        shown(seconds),
        quality(model.predict, load),
    )
    for who in ("oneDAL", "LightGBM"):
        seconds, predict = best_time(lambda who=who: PEERS[who](load))
        row(f"{who}, depth 20", shown(seconds), quality(predict, load))


PEAK_MEMORY = """
import sys, numpy as np, gainwood as gw
def kilobytes(field):
    return int(next(line for line in open("/proc/self/status") if field in line).split()[1])
X, y = np.load(sys.argv[1]), np.load(sys.argv[2])
model = gw.TreeClassifier(search="greedy", prune=False, max_depth=int(sys.argv[3]),
                          min_samples_leaf=20, n_jobs=2).fit(X[:9000], y[:9000])
open("/proc/self/clear_refs", "w").write("5")
before = kilobytes("VmRSS")
model.fit(X, y)
print((kilobytes("VmHWM") - before) * 1024 / X.nbytes)
"""


def scaling(options):
    header("Scaling", "Measure", "Depth 8", "Depth 20")
    small, large = workloads.numeric(), workloads.numeric(10 * workloads.MILLION)

    def seconds(load, depth, n_jobs):
        model = gw.TreeClassifier(
            search="greedy", prune=False, max_depth=depth, min_samples_leaf=20, n_jobs=n_jobs
        )
        # The large table needs several runs too: fresh memory can double the time of one.
        return best_time(lambda: model.fit(load.X, load.y), 2 if load is small else 12)[0]

    base = {depth: seconds(small, depth, 2) for depth in (8, 20)}
    row("Two threads against one", *(f"{seconds(small, d, 1) / base[d]:.2f}" for d in base))
    row("Time for ten times the rows", *(f"{seconds(large, d, 2) / base[d]:.1f}" for d in base))
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "X.npy"), Path(folder, "y.npy")]
        np.save(paths[0], small.X)
        np.save(paths[1], small.y)
        command = [sys.executable, "-c", PEAK_MEMORY, *paths]
        peaks = [float(subprocess.check_output([*command, str(depth)])) for depth in base]
    row("Peak memory on top of the table, in tables", *(f"{peak:.2f}" for peak in peaks))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (default, fit, predict, classic, million, scaling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    parser.add_argument("--all-peers", action="store_true", help="run the slow peers everywhere")
    parser.add_argument("--plot", type=Path, help="write the fit's ratios here as SVG")
    parser.add_argument("--quick", action="store_true", help="fewer runs, and no slow peers")
    parser.add_argument("--alone", action="store_true", help="fit and predict without the peers")
    options = parser.parse_args()
    options.seconds = 0.6 if options.quick else 1.5
    left_out = PEERS if options.alone else SLOW_PEERS if options.quick else ()
    options.peers = {who: learn for who, learn in PEERS.items() if who not in left_out}
    warm_up(options)
    for name in options.parts or parts:
        parts[name](options)
