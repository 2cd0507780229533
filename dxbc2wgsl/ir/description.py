"""What a front end tells of a shader. Nothing after the lifter knows more of its format."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, Literal

from mypy_extensions import i64

from dxbc2wgsl.datatypes import SignatureElement
from dxbc2wgsl.diagnostics import ShaderWarning
from dxbc2wgsl.diagnostics.collecting import Diagnostics
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.address_spaces import AddressSpace
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.lanes import NO_SOURCES
from dxbc2wgsl.ir.module import EntryPoint, Module
from dxbc2wgsl.options import Options
from dxbc2wgsl.webgpu.pipelines import Stage

if TYPE_CHECKING:
    from dxbc2wgsl.ir.primitives import Primitives

UNBOUNDED: Final = 0xFFFFFFFF  # as the last register of a range
# The stages that WebGPU has. The others run in compute: see stages/.
STAGES: Final[dict[str, Stage]] = {"pixel": "fragment", "vertex": "vertex", "compute": "compute"}

LinkKey = Literal["register", "semantic"]
# An interface variable, for which the host chooses class instances: its label, name and length.
Slots = tuple[str, str | None, int]


class Read:
    """Components of an input register that the shader declares."""

    def __init__(self, register: int, mask: int, system_value: int, origin: int) -> None:
        self.register = register
        self.mask = mask
        self.system_value = system_value
        self.origin = origin


class Declared:
    """A resource that the host binds, or a range of them, whether the code uses it or not."""

    def __init__(self, address_space: AddressSpace, first: int, last: int, space: int) -> None:
        self.address_space = address_space
        self.first = first
        self.last = last
        self.space = space
        self.dimension = ""  # of a texture or a typed buffer
        self.name: str | None = None
        self.array_start: int | None = None  # the register of element 0, if it names an array
        self.variables: list[str] = []  # of a constant buffer

    def label(self, register: int) -> str:
        return f"{self.address_space.prefix}{register}"

    def name_at(self, register: int) -> str | None:
        if self.array_start is None:
            return self.name
        return f"{self.name}[{register - self.array_start}]"


class Description:
    """A shader with no code, which each front end subclasses to describe a real one."""

    def __init__(self, stage: str, model: str = "5.0") -> None:
        self.stage = stage  # Direct3D's: "vertex", "hull", "domain", "geometry", "pixel", "compute"
        self.model = model
        self.is_traced = False  # its translation is to come with a source map
        # The names of its programs and symbols, for the header of the generated file.
        self.labels: tuple[tuple[str, ...], tuple[str, ...]] | None = None
        self.links_by: LinkKey = "register"  # how its inputs find the outputs of the stage before
        self.has_register_files = False  # its constants are Direct3D 9's c#, i# and b#
        self.warnings: list[ShaderWarning] = []

    def defaults(self) -> dict[str, tuple[float, ...]]:
        """The initial values of Direct3D 9's constants, by name and in the buffer's order."""
        return {}

    def inputs(self) -> list[SignatureElement]:
        return []

    def outputs(self) -> list[SignatureElement]:
        return []

    def patch_constants(self) -> list[SignatureElement]:
        return []

    def reads(self, of_patch: bool = False) -> list[Read]:
        """The declared input registers or, with `of_patch`, the declared patch constants."""
        return []

    def resources(self) -> list[Declared]:
        return []

    def interfaces(self) -> list[Slots]:
        return []

    def primitives(self) -> Primitives:
        from dxbc2wgsl.ir.primitives import Primitives

        return Primitives()

    def tests_depth_early(self) -> bool:
        return False

    def has_doubles(self) -> bool:
        return False

    def lift(self, options: Options) -> EntryPoint:
        """Lifts the shader into a new module. A stage that WebGPU lacks runs in compute."""
        entry = EntryPoint(
            self.module(options), options.entry_point, self.stage, STAGES[self.stage]
        )
        Builder(entry).append(ops.RETURN, NO_SOURCES, 0)
        return entry

    def lift_to_compute(self, options: Options) -> EntryPoint:
        """Lifts the shader as a function that reads and writes records: see lift/records.py."""
        return self.lift(options)

    def lift_with_plain_inputs(self, options: Options) -> EntryPoint:
        """Lifts a pixel shader, making ordinary varyings of the inputs that pass `is_handed`."""
        return self.lift(options)

    def module(self, options: Options, instructions: i64 = 0) -> Module:
        module = Module(options, Diagnostics(self.warnings, self.quote), instructions)
        if self.is_traced or options.annotate:
            module.ir.folded = []
        return module

    def quote(self, origin: int) -> str:
        """The instruction at that origin, as one line of printable ASCII."""
        return ""

    def listing(self) -> list[tuple[int, str]]:
        """Each instruction's origin, and its indented text."""
        return []

    def disassembly(self, rewritten_for: Options | None = None) -> str:
        return ""

    def summary(self) -> str:
        return ""
