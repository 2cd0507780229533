"""Checks a type tree, which a file may bring with it, before UnityPy's native code follows it."""

from typing import Any, Final, NamedTuple

from UnityPy.helpers.TypeTreeHelper import FUNCTION_READ_MAP, kAlignBytes
from UnityPy.helpers.TypeTreeNode import TypeTreeNode

from dxbc2wgsl.containers import limits

_Node: Final[Any] = TypeTreeNode  # its stub lacks the constructor
# Any other type takes at least four bytes.
_SIZES: Final = {
    **dict.fromkeys(["UInt8", "SInt8", "char", "bool"], 1),
    **dict.fromkeys(["UInt16", "SInt16", "short", "unsigned short"], 2),
}


class Tree(NamedTuple):
    root: Any
    values: int  # that reading it makes when its arrays are empty
    size: int  # that it then takes, at least
    density: float  # the most values to a byte in any of its arrays


def checked(node: Any, depth: int = 0) -> Tree:
    """A copy in which arrays of bytes are read as `bytes`, and not as lists of numbers."""
    if depth > limits.TYPE_DEPTH:
        raise ValueError("its type tree is nested too deeply")
    if node.m_Type in FUNCTION_READ_MAP:
        return Tree(node, 1, _SIZES.get(node.m_Type, 4), 0)
    if not node.m_Children:
        raise ValueError("its type tree has a field of no size")
    if node.m_Children[0].m_Type != "Array":
        parts = [checked(child, depth + 1) for child in node.m_Children]
        roots, values, sizes, densities = zip(*parts, strict=True)
        return Tree(_like(node, list(roots)), 1 + sum(values), sum(sizes), max(densities))
    array = node.m_Children[0]
    count, element = array.m_Children
    if element.m_Type == "UInt8" and not _flags(element):
        flags = _flags(node) | _flags(array)
        return Tree(_Node(0, "TypelessData", node.m_Name, 0, 0, m_MetaFlag=flags), 1, 4, 0)
    each = checked(element, depth + 1)
    copy = _like(node, [_like(array, [count, each.root])])
    return Tree(copy, 1, 4, max(each.density, each.values / each.size))


def _flags(node: Any) -> int:
    return int(node.m_MetaFlag or 0) & kAlignBytes


def _like(node: Any, children: list[Any]) -> Any:
    return _Node(0, node.m_Type, node.m_Name, 0, 0, children, m_MetaFlag=_flags(node))
