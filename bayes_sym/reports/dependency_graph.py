"""Lay out the graph of which result rests on which, in columns from left to right."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

COLUMN_WIDTH, NODE_WIDTH, ROW_HEIGHT, NODE_HEIGHT = 290, 230, 30, 22  # in pixels


class Node(NamedTuple):
    id: str
    x: int
    y: int


class Graph(NamedTuple):
    nodes: list[Node]
    paths: list[str]  # the SVG path data of each edge
    width: int
    height: int
    node_width: int = NODE_WIDTH
    node_height: int = NODE_HEIGHT


def build_graph(uses: Mapping[str, Sequence[str]]) -> Graph:
    """Lay out the ids that use another key of `uses`, or are used. An edge that other edges imply is left out."""
    ancestors = {id: _find_ancestors(id, uses) for id in uses}
    parents = {
        id: [each for each in uses if each in found and not any(each in ancestors[other] for other in found)]
        for id, found in ancestors.items()
    }
    children = {id: [each for each in uses if id in parents[each]] for id in uses}
    nodes: dict[str, Node] = {}
    row_count = 0

    def add_subtree(id: str) -> None:
        """Put `id` in the row of its first child, to the right of all its parents."""
        nonlocal row_count
        first_row = row_count
        nodes[id] = Node(id, COLUMN_WIDTH * _get_depth(id, parents), ROW_HEIGHT * first_row)
        for child in children[id]:
            if child not in nodes:
                add_subtree(child)
        row_count = max(row_count, first_row + 1)

    for id in uses:
        if children[id] and not parents[id]:
            add_subtree(id)
    paths = [_format_edge(nodes[parent], node) for node in nodes.values() for parent in parents[node.id]]
    width = max((node.x for node in nodes.values()), default=0) + NODE_WIDTH
    return Graph(list(nodes.values()), paths, width, ROW_HEIGHT * row_count)


def _find_ancestors(id: str, uses: Mapping[str, Sequence[str]]) -> set[str]:
    ancestors, pending = set(), list(uses[id])
    while pending:
        if (each := pending.pop()) in uses and each not in ancestors and each != id:
            ancestors.add(each)
            pending += uses[each]
    return ancestors


def _get_depth(id: str, parents: Mapping[str, Sequence[str]]) -> int:
    return max((1 + _get_depth(parent, parents) for parent in parents[id]), default=0)


def _format_edge(parent: Node, child: Node) -> str:
    start_x, start_y, end_y = parent.x + NODE_WIDTH, parent.y + NODE_HEIGHT // 2, child.y + NODE_HEIGHT // 2
    middle_x = child.x - (COLUMN_WIDTH - NODE_WIDTH) // 2
    return f"M{start_x} {start_y}H{middle_x}V{end_y}H{child.x}"
