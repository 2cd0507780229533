"""Makes the module of one pass: a shader that runs in compute, or a pass of our own."""

from collections.abc import Mapping
from itertools import count
from typing import Final

from dxbc2wgsl.datatypes import U32, Array, DataType, Member, Struct, vector_of
from dxbc2wgsl.diagnostics import ShaderWarning
from dxbc2wgsl.diagnostics.collecting import Diagnostics
from dxbc2wgsl.ir.description import Description
from dxbc2wgsl.ir.interface import Port, record_size
from dxbc2wgsl.ir.module import EntryPoint, Module
from dxbc2wgsl.layout.bindings import number_bindings
from dxbc2wgsl.layout.interface import lay_out_interface
from dxbc2wgsl.layout.requirements import check_requirements
from dxbc2wgsl.layout.resolution import resolve_reads
from dxbc2wgsl.layout.resources import lay_out_resources
from dxbc2wgsl.layout.variables import Layout, Signature, Summary
from dxbc2wgsl.options import Options
from dxbc2wgsl.passes.pipeline import run_passes
from dxbc2wgsl.reflection.making import make_shader
from dxbc2wgsl.reflection.shader import Shader
from dxbc2wgsl.wgsl import wrappers
from dxbc2wgsl.wgsl.module import emit
from dxbc2wgsl.wgsl.wrappers import WRAPPERS, Wrapper

_GENERATED: Final = Description("compute")
_WORD: Final = vector_of(U32, 1)
_ROW: Final = vector_of(U32, 4)
_ATTRIBUTE_ROWS: Final = 65
# For each of a plan's buffers: its type, how it is bound, and its least size.
_BUFFERS: Final[dict[str, tuple[DataType, str, int]]] = {
    "records": (Array(_ROW, 0), "storage", 16),
    "lists": (Array(_WORD, 0), "storage", 4),
    "runs": (Array(_WORD, 0), "storage", 4),
    "arguments": (Array(_WORD, 5), "storage", 20),
    "attributes": (Array(_ROW, _ATTRIBUTE_ROWS), "uniform", 16 * _ATTRIBUTE_ROWS),
    "vertices": (Array(_WORD, 0), "read-only-storage", 4),
    "indices": (Array(_WORD, 0), "read-only-storage", 4),
    "filled": (Array(_WORD, 4), "storage", 16),
    "capture": (Array(_WORD, 0), "storage", 4),
}
_FIRST_BINDING: Final = 304  # in the scheme "slots": past the host values, below the spare numbers
_SCAN_BYTES: Final = 1040


class Stage:
    """A vertex, hull, domain or geometry shader on its way into compute."""

    def __init__(self, shader: Description, options: Options) -> None:
        self.shader = shader
        self.name = shader.stage
        self.primitives = shader.primitives()
        self.size = record_size(shader.outputs())
        self._options = options
        self._attributes: list[Port] = []

    def translate(self, is_alone: bool = False) -> Shader:
        """The module does not depend on the other stages: the plan tells it what it needs."""
        entry = self.shader.lift_to_compute(self._options)
        run_passes(entry)
        wrapper = WRAPPERS[self.name]
        accesses = [_BUFFERS[name][1] for name in wrapper.buffers.split()]
        entry.module.other_uniform_buffers = 1 + accesses.count("uniform")
        entry.module.other_storage_buffers = len(accesses) - accesses.count("uniform")
        layout = lay_out_resources(entry.module)
        number_bindings([layout])
        signature = lay_out_interface(layout, entry)
        signature.is_called = True
        for element, lanes in (entry.interface.fetched or {}).items():
            if entry.ir.value(lanes).uses:
                port = Port("", element.type, element.mask.bit_length())
                port.location, port.elements = element.register, [element]
                self._attributes.append(port)
        if is_alone:
            layout.diagnostics.note(
                "needs-plan",
                f"this {self.name} shader is one compute pass of several: link it with the other "
                "stages of its pipeline, and follow the plan",
            )
        return finish(layout, signature, wrapper, self._facts(), self.shader, self._attributes)

    def _facts(self) -> dict[str, object]:
        primitives = self.primitives
        facts = vars(primitives) | {
            "output_size": self.size,
            "streams": max(primitives.streams) + 1,
        }
        if self.name == "domain":
            facts |= wrappers.domain_facts(primitives.domain)
        elif self.name == "hull":
            instances = [phase.instances for phase in primitives.phases]
            facts |= wrappers.hull_facts(primitives.domain, primitives.factors, instances)
            facts["passed_points"] = 0 if primitives.phases[0].offset else primitives.output_points
            facts["counted"] = "points" if primitives.corners == 1 else "primitives"
        return facts


def warn_of_plan(vertex: Description, reason: str) -> None:
    """For a caller who asked for no more than a vertex shader, or a pair."""
    message = (
        f"{reason}, so the vertex shader runs in compute: link it with its pixel shader, and draw "
        "by following the plan"
    )
    vertex.warnings.append(ShaderWarning("runs-in-compute", message))


def new_entry_point(options: Options, is_drawn: bool = False) -> EntryPoint:
    """For code that has no DXBC behind it."""
    module = Module(options, Diagnostics([], str))
    return EntryPoint(module, options.entry_point, "", "vertex" if is_drawn else "compute")


def generate(name: str, options: Options, facts: Mapping[str, object] | None = None) -> Shader:
    entry = new_entry_point(options)
    layout, signature = Layout(entry.module), Signature(entry)
    entry.module.release()  # all of its code is the wrapper
    return finish(layout, signature, WRAPPERS[name], facts)


def finish(
    layout: Layout,
    signature: Signature,
    wrapper: Wrapper | None,
    facts: Mapping[str, object] | None = None,
    shader: Description = _GENERATED,
    attributes: list[Port] | None = None,
    taken: frozenset[int] = frozenset(),
) -> Shader:
    """`taken` are the numbers in group 0 that another stage of the same pipeline has."""
    if wrapper:
        _bind_plan(layout, wrapper, taken)
    if wrapper and layout.stage == "compute":
        signature.workgroup_size = signature.declared_size = [wrapper.threads, 1, 1]
        layout.workgroup_bytes += _SCAN_BYTES
    limits = check_requirements(layout, [signature])
    name = signature.name
    if signature.is_called:
        signature.name = wrappers.SHADER
    resolve_reads(layout)
    wgsl = emit(layout, [signature] * len(layout.module.entry_points))
    layout.module.release()
    signature.name = name
    signature.parameters += attributes or []
    if wrapper:
        wgsl.text = f"{wgsl.text.rstrip()}\n\n{wrappers.wrapper_text(wrapper, name, facts or {})}"
    return make_shader(wgsl, layout, Summary(layout, signature, limits, shader.model), shader)


def _bind_plan(layout: Layout, wrapper: Wrapper, others: frozenset[int]) -> None:
    """They follow the shader's own bindings in group 0."""
    variables = {f"d3d_{name}": _BUFFERS[name] for name in wrapper.buffers.split()}
    if values := wrapper.values.split():
        members = [Member(name, _WORD, 4 * at) for at, name in enumerate(values)]
        layout.structs.append(Struct("d3d_Pass", members))
        variables[wrappers.VALUES] = layout.structs[-1], "uniform", (4 * len(values) + 15) & ~15
    places = [(each.group, each.binding) for each in layout.bindings]
    places += layout.options.bindings.values()
    taken = others | {binding for group, binding in places if not group}
    first = 0 if layout.options.binding_scheme == "dense" else _FIRST_BINDING
    free = (number for number in count(first) if number not in taken)
    for name, (type, access, size) in variables.items():
        access = "read-only-storage" if (access, layout.stage) == ("storage", "vertex") else access
        layout.bind_buffer(None, "plan", name, type, access, size).binding = next(free)
    layout.bindings.sort(key=lambda each: (each.group, each.binding))
