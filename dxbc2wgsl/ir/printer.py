"""The IR as text, at any point from lifting on.

    b1: from b0 b3
      %2: f32x2 = phi b0: v0.xy, b3: %4.yx
      %3: bool = flt %2.x, 0.5
      break %3 -> b4 b2

A type is `?` until it is inferred or laid out. A name from the blob appears only once the
layout has made an identifier of it.
"""

import struct
from typing import Final

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import Lanes, bits_of, component_of, is_constant
from dxbc2wgsl.ir.memory import Access
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, Block, Phi, Value, find_successors
from dxbc2wgsl.ir.types import BOOL, survives_as_float

_INDENT: Final = "  "
_TYPES: Final = {F32: "f32", I32: "i32", U32: "u32", BOOL: "bool"}


def format_entry_point(entry: EntryPoint) -> str:
    printer = _Printer(entry)
    lines: list[str] = []
    for block in entry.blocks:
        head, *body = printer.block(block)
        lines.append(_INDENT * block.depth + head)
        lines += [_INDENT * (block.depth + 1) + line for line in body]
    return "\n".join(lines) + "\n"


def format_graph(entry: EntryPoint) -> str:
    """The control flow graph in Graphviz's language. Edges back to a loop's start are dashed."""
    printer = _Printer(entry)
    lines = ["digraph shader {", '  node [shape=box, fontname="monospace"];']
    for block in entry.blocks:
        if block.index and not block.predecessors:
            continue
        escaped = [line.replace("\\", "\\\\").replace('"', '\\"') for line in printer.block(block)]
        label = "".join([line + "\\l" for line in escaped])
        lines.append(f'  b{block.index} [label="{label}"];')
        for successor in printer.successors[block.index]:
            style = " [style=dashed]" if successor <= block.index else ""
            lines.append(f"  b{block.index} -> b{successor}{style};")
    return "\n".join([*lines, "}\n"])


class _Printer:
    def __init__(self, entry: EntryPoint) -> None:
        self.successors = find_successors(entry.blocks)
        self._ir = entry.ir
        self._names: dict[Value, str] = {}
        for block in entry.blocks:
            values: list[Value] = [*block.phis, *block.values]
            for value in values:
                if value.width:
                    self._names[value] = f"%{len(self._names)}"

    def block(self, block: Block) -> list[str]:
        if block.predecessors:
            head = f"b{block.index}: from {_blocks(list(block.predecessors))}"
        else:
            head = f"b{block.index}:" + " unreachable" * bool(block.index)
        lines = [head, *[self._phi(phi, block) for phi in block.phis]]
        lines += [self._value(value) for value in block.values]
        if self.successors[block.index]:
            lines[-1] += f" -> {_blocks(self.successors[block.index])}"
        return lines

    def _phi(self, phi: Phi, block: Block) -> str:
        parts = [f"initially {self._operand(phi.initial)}"] if phi.initial else []
        for predecessor, lanes in zip(block.predecessors, phi.sources, strict=False):
            if lanes:
                parts.append(f"b{predecessor}: {self._operand(lanes)}")
        return self._line(
            phi, "phi", parts, ["divergent"] * phi.is_divergent + ["in place"] * phi.reuses_variable
        )

    def _value(self, value: Value) -> str:
        detail = value.detail
        name = value.op.name if detail is None else f"{value.op.name} [{detail.describe()}]"
        remarks = ["inlined"] * value.is_inlined
        if (
            isinstance(detail, Access)
            and len(value.sources)
            and (detail.checks_element or detail.checks_word)
        ):
            remarks.append("guarded")
        return self._line(value, name, [self._operand(lanes) for lanes in value.sources], remarks)

    def _line(self, value: Value, name: str, parts: list[str], remarks: list[str]) -> str:
        text = f"{name} {', '.join(parts)}".rstrip()
        if value.width:
            width = "" if value.width == 1 else f"x{value.width}"
            type = _TYPES.get(value.type, "?") + width
            text = f"{self._names[value]}: {type} = {text}"
        return f"{text} ({', '.join(remarks)})" if remarks else text

    def _operand(self, lanes: Lanes) -> str:
        parts: list[str] = []
        previous: Value | None = None
        for lane in self._ir.each(lanes):
            value = self._ir.value(lane)
            if is_constant(lane):
                parts.append(_constant(bits_of(lane)))
            elif value is previous and value.width > 1:
                parts[-1] += "xyzw"[component_of(lane)]
            else:
                swizzle = "." + "xyzw"[component_of(lane)] if value.width > 1 else ""
                parts.append(self._name(value) + swizzle)
            previous = value
        return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"

    def _name(self, value: Value) -> str:
        if value.op.form == ops.LEAF and value.detail is not None:
            return value.detail.describe()
        kind = "input" if value.block == NO_BLOCK else "missing"
        return self._names.setdefault(value, f"{kind}{len(self._names)}")


def _blocks(indices: list[int]) -> str:
    return " ".join([f"b{index}" for index in indices])


def _constant(bits: int) -> str:
    """Constants have no type, so what looks like a float is shown as one."""
    data = bits.to_bytes(4, "little")
    if bits and survives_as_float(bits):
        return repr(float(f"{struct.unpack('<f', data)[0]:.9g}"))
    number = int.from_bytes(data, "little", signed=True)
    return str(number) if abs(number) < 1 << 16 else f"0x{bits:08x}"
