"""What a shader declares and its instructions name."""

from dxbc2wgsl.dxbc.program import BufferDefinition, Instruction, ResourceDefinition


class Resource:
    """One register. Each element of a shader model 5.1 array is a resource of its own."""

    def __init__(self, letter: str, register: int, space: int, declaration: Instruction) -> None:
        self.letter = letter  # b, t, s or u; or g, x or icb for what the host does not bind
        self.register = register
        self.space = space
        self.label = letter + str(register)
        self.declaration = declaration
        self.name: str | None = None  # in HLSL: "albedo", "shadows[2]"
        self.definition: ResourceDefinition | None = None
        self.buffer: BufferDefinition | None = None  # its variables, or its structure
        self.is_used = False  # by a value that survived pruning
        self.wgsl_name = ""  # set by the layout
