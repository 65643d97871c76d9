import numpy as np
import pytest

from gainwood.runtime.jit import forced
from gainwood.tree.reshape import level_order


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("root", [0, 2])
def test_nodes_come_a_level_at_a_time_whatever_their_numbers(compiled, root):
    rng = np.random.default_rng(root)
    first_child, n_children = np.zeros((2, 300), np.int64)
    leaves, n_nodes = [0], 1
    while n_nodes < 290:
        node = leaves.pop(rng.integers(len(leaves)))
        first_child[node], n_children[node] = n_nodes, rng.integers(2, 5)
        leaves += range(n_nodes, n_nodes := n_nodes + n_children[node])
    expected, level = [], [root]
    while level:
        expected += level
        level = [first_child[node] + at for node in level for at in range(n_children[node])]
    with forced(compiled=compiled):
        assert level_order(first_child, n_children, root).tolist() == expected
