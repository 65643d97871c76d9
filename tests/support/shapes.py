"""Trees of a chosen shape, including shapes that a learner seldom gives."""

import numpy as np
import polars as pl

from gainwood.runtime.memory import float_keys
from gainwood.settings import Settings
from gainwood.table.schema import Column, Schema
from gainwood.tree.tree import NO_BRANCH, Nodes, Test, Tree, decide


def _split(test, column, children, gaps, **more):
    return {"test": test, "column": column, "children": children, "missing_branch": gaps, **more}


def cut(column, threshold, *children, gaps=NO_BRANCH):
    """A threshold test, given as a float or a key. A child is a test, or a leaf's class counts."""
    key = threshold if isinstance(threshold, int) else float_keys(np.array([threshold]))[0]
    return _split(Test.THRESHOLD, column, children, gaps, cut=key)


def presence(column, *children):
    return _split(Test.PRESENCE, column, children, 1)


def groups(column, branch_of, *children, gaps=NO_BRANCH):
    """A category test; `branch_of` maps positions in the column's categories to branches."""
    return _split(Test.CATEGORIES, column, children, gaps, listed=sorted(branch_of.items()))


def build(root, columns, classes=("no", "yes"), algorithm="auto", named=True):
    """The tree of a root made by `cut`, `presence` or `groups`, or of one leaf's counts."""
    specs = [root]
    for spec in specs:
        specs += spec["children"] if isinstance(spec, dict) else []
    tests = [spec if isinstance(spec, dict) else {} for spec in specs]

    def field(name, default):
        return np.array([test.get(name, default) for test in tests], np.int64)

    listed = np.array([pair for test in tests for pair in test.get("listed", ())], np.int64)
    counts = np.array([[0] * len(classes) if isinstance(s, dict) else s for s in specs], float)
    nodes = Nodes(
        n_children=np.array([len(test.get("children", ())) for test in tests]),
        test=field("test", Test.LEAF),
        column=field("column", -1),
        cut=field("cut", 0),
        missing_branch=field("missing_branch", NO_BRANCH),
        n_listed=np.array([len(test.get("listed", ())) for test in tests]),
        listed_category=listed.reshape(-1, 2)[:, 0].copy(),
        listed_branch=listed.reshape(-1, 2)[:, 1].copy(),
        counts=counts,
        mean=np.zeros(len(specs)),
        deviation=np.zeros(len(specs)),
        outcome=field("outcome", 0),
        removed_leaves=field("removed_leaves", 0),
        removed_column=field("removed_column", -1),
    )
    counts[:] = nodes.sum_over_leaves(counts)
    value = counts / counts.sum(axis=1, keepdims=True)
    schema = Schema(tuple(columns), named, "y", tuple(classes))
    return Tree(schema, Settings(algorithm=algorithm), nodes, value, decide(value))


def stump(column, threshold, **options):
    return build(cut(0, threshold, [3, 1], [0, 2]), [column], **options)


def one_branch_each(categories, name="x", **options):
    """A test with a leaf for each category."""
    leaves = [[at % 2 * 9, 1] for at in range(len(categories))]
    root = groups(0, {at: at for at in range(len(categories))}, *leaves)
    return build(root, [Column(name, "category", tuple(categories))], **options)


def ladder(levels, n_classes=2, algorithm="auto"):
    """A tree with one leaf a level, on alternate sides, and rows that reach all of it."""
    leaves = np.eye(n_classes)[np.arange(levels + 1) % n_classes].tolist()
    root = leaves[-1]
    for level in reversed(range(levels)):
        if level % 2:
            root = cut(1, -level - 0.5, root, leaves[level])
        else:
            root = cut(0, level + 0.5, leaves[level], root)
    columns = [Column("up", "number"), Column("down", "number")]
    steps = [*map(float, range(0, levels + 2, 1 + levels // 60 * 2)), float(levels + 1)]
    frame = pl.DataFrame(
        {
            "up": [*steps, *steps, *[None] * len(steps), None],
            "down": [*(-s for s in steps), *[None] * len(steps), *(-s for s in steps), None],
        }
    )
    return build(root, columns, range(n_classes), algorithm), frame


def full(levels, n_classes=2, algorithm="auto"):
    """A complete binary tree that tests a column of its own on each level, and rows for it."""
    rng = np.random.default_rng(levels)
    layer = (rng.integers(0, 3, (2**levels, n_classes)) + np.eye(n_classes)[0] / 2).tolist()
    for level in reversed(range(levels)):
        gaps = [NO_BRANCH] if algorithm == "c45" else [NO_BRANCH, 0, 1]
        pairs = zip(layer[::2], layer[1::2], strict=True)
        layer = [cut(level, 0.5, *pair, gaps=gaps[at % len(gaps)]) for at, pair in enumerate(pairs)]
    columns = [Column(f"x{level}", "number") for level in range(levels)]
    cells = rng.choice([0, 1, np.nan], (80, levels), p=[0.45, 0.45, 0.1])
    frame = pl.DataFrame(cells, schema=[column.name for column in columns])
    return build(layer[0], columns, range(n_classes), algorithm), frame


def at_random(training, seed, algorithm, levels=4):
    """A tree of arbitrary tests on a table's columns, with every way of sending gaps."""
    rng = np.random.default_rng(seed)
    schema = training.schema

    def grow(level, free):
        if level == levels or (level and rng.random() < 0.25):
            return (rng.integers(0, 3, len(schema.classes)) + rng.permutation(one)).tolist()
        at, *free = rng.permutation(free).tolist()
        keys = np.unique(training.table.columns[at].keys())
        keys = keys[np.abs(keys.astype(float)) < 2.0**63 - 2.0**53]
        n_branches = min(rng.integers(2, 4), len(keys))
        is_category = schema.columns[at].kind == "category"
        if not is_category and algorithm != "c45" and rng.random() < 0.15:
            return presence(at, grow(level + 1, free), grow(level + 1, free))
        n_branches = n_branches if is_category else 2
        gaps = NO_BRANCH if algorithm == "c45" else int(rng.integers(-1, n_branches + 1))
        children = [grow(level + 1, free) for _ in range(n_branches + (gaps == n_branches))]
        if not is_category:
            return cut(at, int(rng.choice(keys)), *children, gaps=gaps)
        listed = rng.permutation(keys)[: rng.integers(n_branches, len(keys) + 1)]
        return groups(
            at, {key: i % n_branches for i, key in enumerate(listed)}, *children, gaps=gaps
        )

    one = np.eye(len(schema.classes))[0]
    return build(grow(0, range(len(schema.columns))), schema.columns, schema.classes, algorithm)
