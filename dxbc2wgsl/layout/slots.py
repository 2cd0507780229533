"""What the layout of one shader decides, before it becomes text or reflection."""

from typing import Any, Literal

from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.memory import Memory
from dxbc2wgsl.ir.resources import Resource
from dxbc2wgsl.layout.names import Names

BindingKind = Literal[
    "constant-buffer",
    "raw-buffer",
    "structured-buffer",
    "typed-buffer",  # a storage buffer of tightly packed elements of `format`
    "texture",
    "storage-texture",
    "buffer-texture",  # a UAV texture held in a storage buffer: packed texels, x fastest, then y, z
    "sampler",
    "counter",  # one u32, the hidden counter of `register`
    "host-values",  # a uniform buffer that the host fills as `Reflection.host_values` says
]


class Slot:
    """One binding. The fields that it shares with `Binding` mean the same."""

    def __init__(
        self,
        resource: Resource | None,
        kind: BindingKind,
        wgsl_name: str,
        address_space: str,
        wgsl_type: str,
        entry: dict[str, Any],
    ) -> None:
        self.resource = resource  # None for host values
        self.kind: BindingKind = kind
        self.wgsl_name = wgsl_name
        self.address_space = address_space  # as it follows `var`: "<uniform>", or nothing
        self.wgsl_type = wgsl_type
        self.entry = entry  # a GPUBindGroupLayoutEntry without `binding` and `visibility`
        self.role = ""  # tells a register's further bindings from its first: "counter", "depth"
        self.dimension: str | None = None
        self.format: str | None = None
        self.size: int | None = None
        self.stride: int | None = None
        self.layer: int | None = None
        self.group = 0
        self.binding = 0


class Struct:
    def __init__(self, name: str) -> None:
        self.name = name
        self.members: list[str] = []  # "@size(16) tint: vec3f"


class Layout:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.names = Names()
        self.entry_point = self.names.claim_legal(function.options.entry_point)
        self.slots: list[Slot] = []
        self.structs: list[Struct] = []
        self.variables: list[str] = []  # declarations at module scope that are not bindings
        self.tables: list[Memory] = []  # declared with their contents
        self.prologue: list[str] = []  # statements that open the entry point
        self.workgroup_bytes = 0

    def name_resource(self, resource: Resource) -> str:
        if resource.name:
            resource.wgsl_name = self.names.claim(resource.name)
        else:
            label = "c" + resource.label if resource.letter == "b" else resource.label
            space = f"_space{resource.space}" if resource.space else ""
            resource.wgsl_name = self.names.claim_legal(label + space)
        return resource.wgsl_name
