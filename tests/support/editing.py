"""Random edits, as a careless person would make them."""

import gainwood as gw


def edit_at_random(editor, X, rng, n_edits):
    """Make so many changes that are not refused, and pause after each."""
    n_made = 0
    for _ in range(50 * n_edits):
        nodes = editor.tree.nodes
        node, action = int(rng.integers(len(nodes))), rng.choice(5, p=[0.25, 0.35, 0.2, 0.1, 0.1])
        column = editor.column(int(rng.integers(len(editor.tree.schema.columns))))
        try:
            if action == 0:
                editor.split(node, column.name)
            elif action == 1:
                editor.split(node, column.name, **_random_test(column, X, rng))
            elif action == 2:
                node = int(rng.integers(min(3, len(nodes))))
                editor.move(node, **_random_test(editor.column_at(node), X, rng))
            elif action == 3:
                editor.prune(node)
            else:
                editor.grow(node or len(nodes) - 1)
        except gw.InputError:
            continue
        yield
        if (n_made := n_made + 1) == n_edits:
            return
    raise AssertionError("Nearly every edit was refused.")


def _random_test(column, X, rng):
    if column.kind != "category" or column.ordered:
        cells = X[column.name]
        return {"at": cells[int(rng.integers(len(cells)))]}
    branches = rng.integers(rng.integers(2, 4), size=len(column.categories))
    pairs = list(zip(column.categories, branches, strict=True))
    return {"groups": [[value for value, own in pairs if own == at] for at in range(2)]}
