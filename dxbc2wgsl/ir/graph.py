"""A directed graph whose nodes are numbers, for analyses that follow values to their users."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

_END: Final[i64] = -1


@mypyc_attr(acyclic=True)
class Graph:
    def __init__(self, nodes: i64) -> None:
        # The edges from one node are a linked list, with the newest first.
        self._first = vec[i64]([_END] * nodes)
        self._next = vec[i64](capacity=nodes)
        self._targets = vec[i64](capacity=nodes)

    def add(self, source: i64, target: i64) -> None:
        self._next = append(self._next, self._first[source])
        self._first[source] = len(self._targets)
        self._targets = append(self._targets, target)

    def targets(self, source: i64) -> vec[i64]:
        targets, edge = vec[i64](), self._first[source]
        while edge != _END:
            targets, edge = append(targets, self._targets[edge]), self._next[edge]
        return targets

    def reach(self, starts: vec[i64]) -> vec[bool]:
        """For each node, whether it is one of these or some path leads to it from one."""
        reached = vec[bool]([False] * len(self._first))
        found = vec[i64](starts, capacity=len(self._first))
        for node in starts:
            reached[node] = True
        done: i64 = 0
        while done < len(found):
            edge = self._first[found[done]]
            done += 1
            while edge != _END:
                node, edge = self._targets[edge], self._next[edge]
                if not reached[node]:
                    reached[node] = True
                    found = append(found, node)
        return reached
