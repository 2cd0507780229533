"""Lanes as expressions: swizzles, constructors, casts and parentheses."""

from typing import Final

from librt.strings import StringWriter
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import (
    Lanes,
    bits_of,
    is_constant,
    is_one_vector,
    is_splat,
    spell_swizzle,
    width_of,
)
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.ir.types import BOOL, survives_as_float
from dxbc2wgsl.layout.variables import Layout
from dxbc2wgsl.wgsl import library
from dxbc2wgsl.wgsl.lines import Lines
from dxbc2wgsl.wgsl.naming import Namer
from dxbc2wgsl.wgsl.templates import ATOM, LESS_THAN, LOOSE, SUM, UNARY
from dxbc2wgsl.wgsl.types import literal, type_name

_DISCARD: Final = """var<private> d3d_is_discarded: bool;

fn d3d_discard() {
  d3d_is_discarded = true;
  discard;
}"""


@mypyc_attr(acyclic=True)
class Printer:
    """The state of printing a module.

    Each value keeps its own `text`, `precedence`, `is_inline` and `short_circuits`.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.ir = layout.module.ir
        self.lines = Lines()
        self.names = layout.names.copy()
        self.namer = Namer(self.ir, self.names, layout.module.source_names)
        self.functions: dict[str, str] = {}  # name -> declaration
        self.accessors: dict[str, str] = {}  # what a generated function does -> its name
        # Integer values that many uses read as f32 have a second name, for the bitcast.
        self.float_names: dict[Value, str] = {}
        # For a phi of an `else if`: what the variable that it shares holds on the way in.
        self.shared_initials: dict[Value, Lanes] = {}
        self.leaves_choices = layout.options.leaves_choices
        self.is_in_mask = False  # while true, a large u32 is printed in hex, not as a negative
        self.tracks_discard = False  # see atomics.py

    def define(self, value: Value, expression: str) -> None:
        value.text = self.lines.let(expression, self.namer.name_of(value))
        value.precedence = ATOM

    def pin(self, lanes: Lanes) -> None:
        """Names what was to be inline, for an operand that will be printed more than once."""
        while lanes:
            value, lanes = self.ir.take_run(lanes)
            if value.is_inline:
                self.define(value, value.text)
                value.is_inline = False

    def discard(self) -> str:
        if not self.tracks_discard:
            return "discard;"
        self.functions["d3d_discard"] = _DISCARD
        return "d3d_discard();"

    def helper(self, name: str, width: i64) -> str:
        return library.require(name, width, self.functions)

    def operand(self, lanes: Lanes, type: i64, limit: i64 = LOOSE) -> str:
        """The lanes as `type`, in parentheses if they bind more loosely than `limit`."""
        value = self.ir.value(lanes)
        is_part = lanes != value.lanes
        if is_part:
            if not is_one_vector(lanes):
                return self._gather(lanes, type, limit)
            if value.op is ops.CONSTANT:
                return self._constants(lanes, type, limit)
            if value.width == 1 and (count := width_of(lanes)) > 1:
                return f"{type_name(type, count)}({self.operand(value.lanes, type, LESS_THAN)})"
        text, precedence, held = value.text or self._leaf(value), value.precedence, value.type
        if held != type and type == F32 and value in self.float_names:
            text, held = self.float_names[value], F32
        if is_part:
            text = (text if precedence == ATOM else f"({text})") + spell_swizzle(lanes)
            precedence = ATOM
        if held == type:
            return text if precedence <= limit else f"({text})"
        if type == BOOL and value.type != F32 and precedence > SUM:
            text = f"({text})"
        return cast(text, value.type, type, width_of(lanes), limit)

    def broadcast(self, lanes: Lanes, type: i64, limit: i64) -> str:
        """Like `operand`, but writes a splat as a scalar, for places where WGSL accepts that."""
        return self.operand(self.ir.first(lanes) if is_splat(lanes) else lanes, type, limit)

    def constant(self, bits: i64, type: i64) -> str:
        """Returns the text of a constant.

        Tint rejects a constant NaN or infinity and reads -0.0 as 0.0, so those are made from their
        bits.
        """
        if type == F32 and not survives_as_float(bits):
            return f"{self.helper('from_bits', 1)}({literal(bits, U32)})"
        if type == U32 and self.is_in_mask and bits >> 31:
            return f"0x{bits:x}u"
        # A literal with no suffix is an i32 unless its place makes it something else.
        return literal(bits, type).removesuffix("i") if type == I32 else literal(bits, type)

    def _component(self, bits: i64, type: i64) -> str:
        """Returns a constant for use inside a vector's constructor, where it needs no suffix."""
        text = self.constant(bits, type)
        return text[:-1] if type == U32 and text[0].isdigit() and text[-1] == "u" else text

    def _gather(self, lanes: Lanes, type: i64, limit: i64) -> str:
        ir, count = self.ir, width_of(lanes)
        shared = ir.value(lanes).type
        rest = ir.after_run(lanes)
        while rest and shared != type:
            value, rest = ir.take_run(rest)
            if value.type != shared:
                shared = type
        text = self._constructor(lanes, shared)
        return text if shared == type else cast(text, shared, type, count, limit)

    def _constructor(self, lanes: Lanes, type: i64) -> str:
        ir, text, separator = self.ir, StringWriter(), "("
        text.write(type_name(type, width_of(lanes)))
        while lanes:
            run, lanes = ir.run(lanes), ir.after_run(lanes)
            value = ir.value(run)
            if value.width > 1 or value.is_inline:
                text.write(separator)
                text.write(self.operand(run, type))
                separator = ", "
                continue
            for at in range(width_of(run)):
                lane = ir.lane(run, at)
                text.write(separator)
                text.write(
                    self._component(bits_of(lane), type)
                    if is_constant(lane)
                    else self.operand(lane, type)
                )
                separator = ", "
        text.write(")")
        return text.getvalue()

    def _leaf(self, value: Value) -> str:
        target = value.detail
        text = self.helper(value.op.name, 1) + "()" if target is None else target.describe()
        value.text = text
        return text

    def _constants(self, lanes: Lanes, type: i64, limit: i64) -> str:
        if not is_splat(lanes):
            return self._constructor(lanes, type)
        bits, count = bits_of(lanes), width_of(lanes)
        if count > 1:
            return f"{type_name(type, count)}({self._component(bits, type)})"
        text = self.constant(bits, type)
        return f"({text})" if limit < UNARY and text[0] == "-" else text


def zero(type: i64, width: i64) -> str:
    return literal(0, type).removesuffix("i") if width == 1 else type_name(type, width) + "()"


def cast(text: str, source: i64, type: i64, width: i64, limit: i64) -> str:
    """Reinterprets the bits of `text` as `type`.

    A bool is all ones or 0, and any set bit is true.
    """
    if source == BOOL:
        source = I32 if type == I32 else U32
        ones = "-1" if source == I32 else literal(0xFFFFFFFF, source)
        if width > 1:
            ones = f"{type_name(source, width)}({ones})"
        text = f"select({zero(source, width)}, {ones}, {text})"
        if source == type:
            return text
    if type == BOOL:
        if source == F32:
            source = U32
            text = f"bitcast<{type_name(U32, width)}>({text})"
        test = f"{text} != {zero(source, width)}"
        return test if limit >= LOOSE else f"({test})"
    if source == F32 or type == F32:
        return f"bitcast<{type_name(type, width)}>({text})"
    return f"{type_name(type, width)}({text})"
