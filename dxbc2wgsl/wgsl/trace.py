"""Works out which instructions each line of WGSL stands for.

A line has a subject: the value that it names, or the statement that it was written for. It stands
for that, for the values that are written inside it, and for all that the passes folded into those.
This runs only when a source map or annotations are asked for.
"""

import re
from typing import Final

from librt.strings import StringWriter

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.interface import Port, StageRegister
from dxbc2wgsl.ir.lanes import Lanes, sources_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, Block, Counter, Value
from dxbc2wgsl.layout.variables import Layout, Signature
from dxbc2wgsl.wgsl.lines import Line

Origins = list[int]  # the first is that of the outermost operation

_VARIABLE: Final = re.compile(r"(?:@group.* var(?:<.*?>)?|var<\w+>|const) (\w+)")
_PORT: Final = re.compile(r"\) (\w+): ")


def write_traced(
    layout: Layout, signatures: list[Signature], lines: list[Line], out: StringWriter
) -> list[Origins]:
    """Adds the lines to the declarations. Returns the origins for each line of the whole."""
    trace = _Trace(layout, signatures, lines)
    found = trace.of_declarations(out.getvalue().split("\n")[:-1])
    quoted: set[int] = set()
    for line, origins in zip(lines, trace.of_body(), strict=True):
        if layout.options.annotate and line.subject:
            for origin in sorted(set(origins) - quoted):
                depth = line.depth + line.text.startswith("}")
                out.write(f"{'  ' * depth}// {layout.diagnostics.quote(origin)}\n")
                found.append([origin])
            quoted.update(origins)
        text = StringWriter()
        line.write(text)
        out.write(text.getvalue())
        found += [origins] * text.getvalue().count("\n")
    return found


class _Trace:
    def __init__(self, layout: Layout, signatures: list[Signature], lines: list[Line]) -> None:
        self._layout = layout
        self._ir = ir = layout.module.ir
        self._lines = lines
        self._entries = list(zip(layout.module.entry_points, signatures, strict=True))
        self._homes = {  # where each value that is still in a block lies
            value: (entry, signature, block)
            for entry, signature in self._entries
            for block in entry.blocks
            for value in block.values
        }
        names = {line.name for line in lines if line.name}
        self._named: dict[str, Value] = {}
        for value in self._homes:
            if value.text in names and not value.is_inline:
                self._named.setdefault(value.text, value)
        self._subjects = {self._subject_of(line) for line in lines}
        self._replaced = {old for old, _ in ir.folded or ()}
        self._folded: dict[Value, list[Value]] = {}
        for old, lanes in ir.folded or ():
            for new in ir.values_in(sources_of(lanes)):
                self._folded.setdefault(new, []).append(old)

    def _subject_of(self, line: Line) -> Value:
        return self._named.get(line.name) or self._ir.values[line.subject]

    def of_body(self) -> list[Origins]:
        """Returns the origins of each line of the entry points."""
        found = [self._of_line(line) for line in self._lines]
        reached = {origin for origins in found for origin in origins}
        reached |= {each.resource.origin for each in self._layout.declared if each.name}
        warned = {each.offset for each in self._layout.diagnostics.warnings if each.disassembly}
        for line, origins in zip(self._lines, found, strict=True):
            # Instructions that gave a warning but left no line are mapped to the `fn` line.
            if line.text.startswith("fn "):
                origins += sorted(filter(None, warned - reached))
        return found

    def of_declarations(self, texts: list[str]) -> list[Origins]:
        """Returns the origins of each line above the entry points."""
        layout = self._layout
        origins = {each.name: each.resource.origin for each in layout.declared}
        origins |= {
            each.wgsl_name: each.resource.origin for each in layout.bindings if each.resource
        }
        results = {
            name: _origins_of(port, entry.interface.stores)
            for entry, signature in self._entries
            for name, port in zip(signature.result_names, signature.results, strict=True)
        }
        found = []
        for text in texts:
            variable, port = _VARIABLE.match(text), text.startswith("  @") and _PORT.search(text)
            if variable and origins.get(variable[1]):
                found.append([origins[variable[1]]])
            else:
                found.append(list(results.get(port[1], [])) if port else [])
        return found

    def _of_line(self, line: Line) -> Origins:
        subject = self._subject_of(line)
        if subject not in self._homes:
            aliases = [each for each in self._layout.aliases if each.name == line.name]
            declared = [each.buffer.resource.origin for each in aliases]
            return declared or self._of_signature(line.text)
        if subject.op.form != ops.TERMINATOR:
            return _ordered(subject.origin, self._reach([subject]))
        entry, signature, block = self._homes[subject]
        text = line.text
        assigned = [
            lanes
            for name, lanes in _assignments(entry, signature, block)
            if re.search(rf"(^|\{{ |var ){re.escape(name)}( \S*= |\+\+|--| (?<=return ))", text)
        ]
        inside = self._inside(assigned)
        if text.startswith(("for (", "while ")) and subject.op is ops.BREAK:
            return self._of_loop(entry.blocks[block.index - 1], subject)
        if text.startswith(("if ", "} else if ", "switch ", "for (")):
            return _ordered(subject.origin, self._reach([subject, *inside]))
        if text.startswith("let "):  # a variable's next value, saved while another is assigned
            every = self._inside([lanes for _, lanes in _assignments(entry, signature, block)])
            inside = [each for each in every if each.text in text]
        # Values that lower an output have the origin of the `ret`, so the line is credited to the
        # last of the instructions that computed the output.
        origins = self._reach(inside) - {subject.origin}
        tops = {each.origin for each in inside} & origins or origins or {subject.origin}
        return _ordered(max(tops), origins | ({subject.origin} if "return" in text else set()))

    def _of_loop(self, opener: Block, test: Value) -> Origins:
        loop = opener.values[-1]
        starts = [loop.detail.phi.initial] if isinstance(loop.detail, Counter) else []
        return _ordered(test.origin, self._reach([test, loop, *self._inside(starts)]))

    def _of_signature(self, text: str) -> Origins:
        names, origins = _PORT.findall(text), []
        for entry, signature in self._entries:
            loads = [each.detail for each in entry.interface.loads]
            inputs = [each for each in loads if isinstance(each, StageRegister)]
            for port in signature.parameters:
                origins += _origins_of(port, inputs) if port.name in names else []
            if ") -> @" in text:
                origins += _origins_of(signature.results[0], entry.interface.stores)
        return origins

    def _inside(self, operands: list[Lanes]) -> list[Value]:
        values = [each for lanes in operands for each in self._ir.values_in(sources_of(lanes))]
        return [each for each in values if each in self._homes and each not in self._subjects]

    def _reach(self, roots: list[Value]) -> set[int]:
        seen, pending = set(roots), list(roots)
        origins: set[int] = set()
        while pending:
            value = pending.pop()
            origins.add(value.origin)
            if isinstance(value.detail, Counter):
                origins.add(value.detail.origin)
            if value in self._homes:
                further = self._inside(list(value.sources))
            else:  # a removed value also stands for its sources that have no other trace
                further = [
                    each
                    for each in self._ir.values_in(value.sources)
                    if each.op.form not in (ops.LEAF, ops.JOIN)
                    and not (each in self._homes or each in self._replaced)
                ]
            for each in [*further, *self._folded.get(value, ())]:
                if each not in seen:
                    seen.add(each)
                    pending.append(each)
        return origins


def _assignments(entry: EntryPoint, signature: Signature, block: Block) -> list[tuple[str, Lanes]]:
    """Returns what the block's terminator may assign or return, as pairs of target and lanes."""
    terminator = block.values[-1]
    if terminator.op is ops.RETURN:
        names = [
            f"{signature.variable}.{name}" if signature.variable else "return"
            for name, port in zip(signature.result_names, signature.results, strict=True)
            for _ in port.outputs
        ]
        return list(zip(names, terminator.sources, strict=False))
    found = []
    if block.join != NO_BLOCK:
        found += [(phi.text, phi.initial) for phi in entry.blocks[block.join].phis]
    if block.target != NO_BLOCK:
        for phi in entry.blocks[block.target].phis:
            is_first = terminator.op is ops.LOOP
            found.append((phi.text, phi.initial if is_first else phi.sources[block.edge]))
    return found


def _origins_of(port: Port, registers: list[StageRegister]) -> Origins:
    """Returns the origins of the declarations behind a parameter or a result."""
    words = [word for output in port.outputs for word in output.components]
    places = [(word // 4, 1 << word % 4) for word in words]
    places = places or [(each.register, each.mask) for each in port.elements]
    return [
        each.origin
        for each in registers
        if (each.system_value and each.system_value.builtin == port.builtin != "")
        or any(each.register == number and each.mask & mask for number, mask in places)
    ]


def _ordered(first: int, origins: set[int]) -> Origins:
    return [each for each in (first, *sorted(origins - {first})) if each]
