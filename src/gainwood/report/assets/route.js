// Sending a row down the tree, as tree/single_row.py does. The page needs its own, since the
// reader types the row offline. tests/report/test_try_a_row.py holds it equal to `predict`.

const NO_VALUE = -1;
const NOT_LISTED = -2;

class Router {
  constructor(model) {
    this.model = model;
    this.firstChild = [];
    this.parent = [-1];
    model.childCounts.forEach((count, node) => {
      this.firstChild.push(this.parent.length);
      for (let branch = 0; branch < count; branch++) this.parent.push(node);
    });
  }

  children(node) {
    const first = this.firstChild[node];
    return Array.from({ length: this.model.childCounts[node] }, (_, branch) => first + branch);
  }

  /** The nodes from the root to `node`, both included. */
  path(node) {
    const path = [];
    for (let at = node; at >= 0; at = this.parent[at]) path.push(at);
    return path.reverse();
  }

  /** The branches that lead to a node. Unlike its number, they outlast an edit elsewhere. */
  branchesTo(node) {
    return this.path(node)
      .slice(1)
      .map((each) => each - this.firstChild[this.parent[each]]);
  }

  /** The node that these branches lead to, or the last one on their way. */
  nearest(branches) {
    let node = 0;
    for (const branch of branches) {
      if (branch >= this.model.childCounts[node]) break;
      node = this.firstChild[node] + branch;
    }
    return node;
  }

  branch(node, cell) {
    const { missingBranch, listed, cuts, columns, column } = this.model;
    if (cell === null) return missingBranch[node] < 0 ? NO_VALUE : missingBranch[node];
    if (node in listed) return listed[node][cell] ?? NOT_LISTED;
    if (!(node in cuts)) return 0;
    const cut = (columns[column[node]].kind === "number" ? Number : BigInt)(cuts[node]);
    return cell <= cut ? 0 : 1;
  }

  /**
   * Follow cells, keyed by column. `ends` has each node where the row, or a `share` of it, stops,
   * with the `reason` if that is no leaf. `reached` lists every node on the way to them.
   */
  follow(cells) {
    const { childCounts, column, shares, values, answers, classes, classTie } = this.model;
    const [reached, ends] = [[], []];
    const value = values[0].map(() => 0);
    const waiting = [[0, 1]];
    while (waiting.length) {
      const [node, share] = waiting.pop();
      const branch = childCounts[node] ? this.branch(node, cells[column[node]]) : undefined;
      reached.push(node);
      if (branch >= 0) {
        waiting.push([this.firstChild[node] + branch, share]);
      } else if (branch === NO_VALUE && shares) {
        for (const child of this.children(node).reverse()) {
          waiting.push([child, share * shares[child]]);
        }
      } else {
        ends.push({ node, share, reason: branch });
        values[node].forEach((each, at) => (value[at] += share * each));
      }
    }
    const top = Math.max(...value);
    const best = value.findIndex((each) => each >= top - classTie);
    return {
      reached,
      ends,
      value,
      answer: ends.length > 1 ? classes[best] : answers[ends[0].node],
    };
  }
}
