"""The base class of everything that a shader declares and its instructions refer to."""

from typing import Final

from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.datatypes import Member
from dxbc2wgsl.diagnostics import Setting
from dxbc2wgsl.ir.address_spaces import AddressSpace
from dxbc2wgsl.options.keys import PREFIXES, is_key, resource_keys

# The labels of resources that no shader declares. They come after every register.
DEPTH_BUFFER: Final = "depth-buffer"
SHARED_BUFFER: Final = "shared-buffer"
GROUPSHARED: Final = "groupshared"
TABLE: Final = "icb"
AFTER_EVERY_REGISTER: Final = 1 << 32


@mypyc_attr(acyclic=True)
class Resource:
    """The resource at one register. Each element of a shader model 5.1 array is a separate one."""

    def __init__(self, address_space: AddressSpace, register: int) -> None:
        self.address_space = address_space
        self.register = register
        self.space = 0
        self.number: i64 = -1  # its place among the module's resources
        self.label = address_space.prefix + str(register)
        self.stage = ""  # the Direct3D stage, since each stage has registers of its own
        self.origin = 0
        self.name: str | None = None  # in HLSL: "albedo", "shadows[2]"
        self.array_name: str | None = None
        self.variables: list[Member] | None = None  # a structured buffer has one: its element
        self.is_coherent = False
        self.is_rasterizer_ordered = False
        self.is_used = False  # by a value that is not dead

    def keys(self) -> list[str]:
        """The keys by which options may name it. An array's name stands for each element."""
        keys = resource_keys(self.stage, self.label, self.space, self.name)
        if self.array_name is not None:
            keys += resource_keys(self.stage, self.label, self.space, self.array_name)
        return keys

    def option_key(self) -> str:
        return f"{self.label}.space{self.space}" if self.space else self.label

    def setting(self, option: str, value: object, entry: str = "") -> Setting:
        """The `Setting` for a warning that this value was assumed for the resource."""
        prefix, name = PREFIXES[self.stage], self.name
        register = prefix + self.option_key()
        if name and is_key(name) and name != self.label:
            return Setting(option, value, entry, (name, prefix + name, register))
        return Setting(option, value, entry, (register,))

    def title(self) -> str:
        """The resource's register and name, as messages show them."""
        return f"{self.option_key()} ({self.name!r})" if self.name else self.option_key()
