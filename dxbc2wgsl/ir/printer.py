"""The IR as text, at any point between lifting and the layout.

    b1: from b0 b3
      %2: vec2f = merge b0: v0.xy, b3: %4.yx
      %3: bool = lt %2.x, 0.5
      break %3 -> b4 b2

A type is `?` until it is inferred or laid out. Nothing here prints a name from the blob.
"""

import struct
from typing import Final

from dxbc2wgsl.dxbc.registers import REGISTERS
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.memory import Access, ConstantBuffer
from dxbc2wgsl.ir.nodes import NO_BLOCK, Block, Lane, Merge, Value, find_successors
from dxbc2wgsl.ir.types import survives_as_float, type_name

_INDENT: Final = "  "


def format_function(function: Function) -> str:
    printer = _Printer(function)
    lines: list[str] = []
    for block in function.blocks:
        head, *body = printer.block(block)
        lines.append(_INDENT * block.depth + head)
        lines += [_INDENT * (block.depth + 1) + line for line in body]
    return "\n".join(lines) + "\n"


def format_graph(function: Function) -> str:
    """The control flow graph in Graphviz's language. Edges back to a loop's start are dashed."""
    printer = _Printer(function)
    lines = ["digraph shader {", '  node [shape=box, fontname="monospace"];']
    for block in function.blocks:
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
    def __init__(self, function: Function) -> None:
        self.successors = find_successors(function.blocks)
        self._names: dict[Value, str] = {}
        for block in function.blocks:
            values: list[Value] = [*block.merges, *block.values]
            for value in values:
                if value.width:
                    self._names[value] = f"%{len(self._names)}"
        for key, lanes in function.inputs.items():
            register = REGISTERS[key & 255]
            self._name_externals(lanes, register.prefix + str(key >> 8) * bool(register.indices))
        for resource in function.resources:
            if isinstance(resource, ConstantBuffer):
                space = f".space{resource.space}" if resource.space else ""
                for row, lanes in resource.rows.items():
                    self._name_externals(lanes, f"c{resource.label}{space}[{row}]")

    def _name_externals(self, lanes: list[Lane], name: str) -> None:
        for lane in lanes:
            if lane.value.op is ops.EXTERNAL:
                self._names.setdefault(lane.value, name)

    def block(self, block: Block) -> list[str]:
        if block.predecessors:
            head = f"b{block.index}: from {_blocks(block.predecessors)}"
        else:
            head = f"b{block.index}:" + " unreachable" * bool(block.index)
        lines = [head, *[self._merge(merge, block) for merge in block.merges]]
        lines += [self._value(value) for value in block.values]
        if self.successors[block.index]:
            lines[-1] += f" -> {_blocks(self.successors[block.index])}"
        return lines

    def _merge(self, merge: Merge, block: Block) -> str:
        parts = [f"initially {self._operand(merge.initial)}"] if merge.initial else []
        for predecessor, lanes in zip(block.predecessors, merge.sources, strict=False):
            if lanes:
                parts.append(f"b{predecessor}: {self._operand(lanes)}")
        return self._line(
            merge, "merge", parts, ["varies"] * merge.varies + ["in place"] * merge.takes_over
        )

    def _value(self, value: Value) -> str:
        detail = value.detail
        name = value.op.name if detail is None else f"{value.op.name} [{detail.describe()}]"
        remarks = ["inlined"] * value.is_inlined
        if (
            isinstance(detail, Access)
            and value.sources
            and (detail.checks_element or detail.checks_word)
        ):
            remarks.append("guarded")
        return self._line(value, name, [self._operand(lanes) for lanes in value.sources], remarks)

    def _line(self, value: Value, name: str, parts: list[str], remarks: list[str]) -> str:
        text = f"{name} {', '.join(parts)}".rstrip()
        if value.width:
            unknown = "?" if value.width == 1 else f"?x{value.width}"
            type = type_name(value.type, value.width) if value.type else unknown
            text = f"{self._names[value]}: {type} = {text}"
        return f"{text} ({', '.join(remarks)})" if remarks else text

    def _operand(self, lanes: list[Lane]) -> str:
        parts: list[str] = []
        previous: Value | None = None
        for lane in lanes:
            value = lane.value
            if value.op is ops.CONSTANT:
                parts.append(_constant(lane.bits))
            elif value is previous and value.width > 1:
                parts[-1] += "xyzw"[lane.component]
            else:
                swizzle = "." + "xyzw"[lane.component] if value.width > 1 else ""
                parts.append(self._name(value) + swizzle)
            previous = value
        return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"

    def _name(self, value: Value) -> str:
        if value.op is ops.NAMED:
            return value.text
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
