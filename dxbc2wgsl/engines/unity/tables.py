"""Gathers a variant's parameters into a Table, from the several places that Unity keeps them."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Final

from dxbc2wgsl import datatypes
from dxbc2wgsl.engines import states
from dxbc2wgsl.engines.programs import declared
from dxbc2wgsl.engines.unity import layouts
from dxbc2wgsl.files.embedded import Table
from dxbc2wgsl.files.unpacking import Budget

Fields = Mapping[str, Any]  # an object or a part of one, as its type tree reads it

_SCALARS: Final = ("float", "int", "bool", "float", "int", "uint")  # the fourth is half
_LARGEST_BUFFER: Final = 1 << 16

# Arrays of instance data are compiled with two elements, and bound with as many as are drawn.
_INSTANCING_PREFIX: Final = "UnityInstancing_"
_COMPILED_INSTANCES: Final = 2
_INSTANCES: Final = 500  # what Unity declares for platforms that need a fixed length

_FILTERS: Final = ("point", "linear", "trilinear")
_WRAPS: Final = {
    "repeat": "repeat",
    "clamp": "clamp-to-edge",
    "mirror": "mirror-repeat",
    "mirroronce": "mirror-once",
}
_COMPARES: Final = 1 << 8


def member(
    name: str, scalar: int, rows: int, columns: int, is_matrix: bool, count: int, offset: int
) -> datatypes.Member:
    type = datatypes.numeric(_SCALARS[scalar], rows, columns, is_matrix)
    return _placed(name, type, count, offset)


def _placed(name: str, type: datatypes.DataType, count: int, offset: int) -> datatypes.Member:
    if not (0 <= offset < _LARGEST_BUFFER and 0 <= count <= _LARGEST_BUFFER // 16):
        raise ValueError(f"{name!a:.80} lies outside any constant buffer")
    return datatypes.Member(name, datatypes.Array(type, count) if count else type, offset)


class TableBuilder:
    """Each source lists only some of a buffer's members, so buffers and structs are merged."""

    def __init__(self, budget: Budget, is_depth_reversed: bool) -> None:
        self._budget = budget
        # Unity stores no comparison function, since its comparison samplers are all for shadows.
        self._compare = "greater-equal" if is_depth_reversed else "less-equal"
        self._table = Table()
        self._members: dict[str, dict[str, datatypes.Member]] = {}  # by buffer, then by name
        self._sizes: dict[str, int] = {}
        # Buffers and UAVs: the name, the index, and a UAV's index in the HLSL.
        self._others: list[tuple[str, int, int | None]] = []

    def add_buffer(self, name: str, size: int, members: list[datatypes.Member]) -> None:
        self._budget.work(1 + len(members) // 2)
        self._sizes[name] = min(max(size, self._sizes.get(name, 0)), _LARGEST_BUFFER)
        self._members.setdefault(name, {}).update((each.name, each) for each in members)

    def add_struct(
        self, buffer: str, name: str, place: tuple[int, int, int], fields: list[datatypes.Member]
    ) -> None:
        offset, count, stride = place
        if earlier := self._members[buffer].get(name):
            known, _ = datatypes.split_array(earlier.type)
            fields = [*known.members, *fields] if isinstance(known, datatypes.Struct) else fields
        self._budget.work(1 + len(fields))
        merged = sorted({each.name: each for each in fields}.values(), key=datatypes.offset_of)
        struct = datatypes.Struct(f"{name}Type", merged, min(stride, _LARGEST_BUFFER))
        self._members[buffer][name] = _placed(name, struct, count, offset)

    def bind(self, letter: str, register: int, name: str) -> None:
        self._budget.work(1)
        if register >= 0:
            self._table.names[f"{letter}{register}"] = name

    def bind_texture(self, register: int, name: str, sampler: int) -> None:
        self.bind("t", register, name)
        if sampler >= 0:  # named as Unity's HLSL names it
            self._table.names.setdefault(f"s{sampler}", f"sampler{name}")
            self._table.default_samplers[f"s{sampler}"] = {"compare": self._compare}

    def bind_inline_sampler(self, register: int, bits: int) -> None:
        """Unity reads the state from the sampler's name, so a name is made from the state."""
        filter = bits & 3
        wraps = [list(_WRAPS)[bits >> shift & 3] for shift in (2, 4, 6)]
        axes = [wrap + axis for wrap, axis in zip(wraps, "UVW", strict=True)]
        words = [_FILTERS[filter], *(wraps[:1] if len(set(wraps)) == 1 else axes)]
        self.bind("s", register, "_".join(["sampler", *words, *["compare"][: bits & _COMPARES]]))
        linear = [filter > 0, filter > 0, filter > 1]
        compare = self._compare if bits & _COMPARES else None
        state = states.sampler([_WRAPS[each] for each in wraps], linear, compare=compare)
        self._table.samplers[f"s{register}"] = state

    def add_stored(self, stored: Any, date: int) -> None:
        """Adds a variant's own parameters, as `layouts.parameters` parses them."""
        for buffer in stored.buffers:
            self.add_buffer(buffer.name, buffer.size, _stored_members(buffer, date))
            for each in buffer.structs or ():
                place = each.offset, each.count, each.stride
                self.add_struct(buffer.name, each.name, place, _stored_members(each, date))
        for each in stored.bindings:
            if each.kind == layouts.TEXTURE:
                sampler = each.extra if date >= layouts.UNITY_2018_2 else each.extra >> 8
                self.bind_texture(each.register, each.name, sampler if sampler < 16 else -1)
            elif each.kind == layouts.SAMPLER:
                self.bind_inline_sampler(each.register, each.extra)
            elif each.kind == layouts.CONSTANT_BUFFER:
                self.bind("b", each.register, each.name)
            else:
                is_uav = {layouts.BUFFER: False, layouts.UAV: True}[each.kind]
                self._others.append((each.name, each.register, each.extra if is_uav else None))

    def add_common(self, common: Fields, names: Mapping[int, str]) -> None:
        """Adds a stage's m_CommonParameters, whose names are indices into `names`."""
        for buffer in common["m_ConstantBuffers"]:
            name = names[buffer["m_NameIndex"]]
            members = _common_members(buffer["m_VectorParams"], buffer["m_MatrixParams"], names)
            self.add_buffer(name, buffer["m_Size"], members)
            for each in buffer["m_StructParams"]:
                fields = _common_members(each["m_VectorMembers"], each["m_MatrixMembers"], names)
                place = each["m_Index"], each["m_ArraySize"], each["m_StructSize"]
                self.add_struct(name, names[each["m_NameIndex"]], place, fields)
        for each in common["m_TextureParams"]:
            self.bind_texture(each["m_Index"], names[each["m_NameIndex"]], each["m_SamplerIndex"])
        for each in common["m_ConstantBufferBindings"]:
            self.bind("b", each["m_Index"], names[each["m_NameIndex"]])
        for each in (*common["m_BufferParams"], *common["m_UAVParams"]):
            name = names[each["m_NameIndex"]]
            self._others.append((name, each["m_Index"], each.get("m_OriginalIndex")))
        for each in common["m_Samplers"]:
            self.bind_inline_sampler(each["bindPoint"], each["sampler"])

    def bind_others(self, pixel_shader: bytes | None) -> None:
        """Assigns registers to the buffers and UAVs, which Unity lists ambiguously.

        It lists a buffer that is written among those that are read, and gives a UAV two numbers,
        with and without the render targets. A pixel shader's declarations say which is meant.
        """
        self._budget.work(len(self._others))
        wishes = [(name, f"u{own}", f"u{at}") for name, at, own in self._others if own is not None]
        wishes += [(name, f"t{at}", f"u{at}") for name, at, own in self._others if own is None]
        free = {second if first[0] == "u" else first for _, first, second in wishes}
        if wishes and pixel_shader:
            self._budget.work(len(pixel_shader) // 32)
            free = declared(pixel_shader).keys() - self._table.names.keys()
        for name, *registers in wishes:
            if register := next((each for each in registers if each in free), None):
                self._table.names[register] = name
                free.remove(register)

    def finish(self) -> Table:
        table = self._table
        for register, name in table.names.items():
            if register.startswith("b") and name in self._members:
                self._budget.work(len(self._members[name]) // 8)
                members = sorted(self._members[name].values(), key=datatypes.offset_of)
                buffer = datatypes.Struct(name, members, self._sizes[name])
                table.buffers[register] = buffer
                if name.startswith(_INSTANCING_PREFIX) and members and _enlarge(buffer):
                    table.enlarged.append(register)
        return table


def instances_held(tables: Iterable[Table]) -> int:
    """The length of the shortest array of instance data, or 0 if there is none."""
    buffers = (each for table in tables for each in table.buffers.values())
    arrays = (
        e for each in buffers if each.name.startswith(_INSTANCING_PREFIX) for e in each.members
    )
    return min(filter(None, (datatypes.split_array(each.type)[1] for each in arrays)), default=0)


def _enlarge(buffer: datatypes.Struct) -> bool:
    last = buffer.members[-1]
    element, count = datatypes.split_array(last.type)
    if count != _COMPILED_INSTANCES:
        return False
    stride = max(datatypes.hlsl_size(element, datatypes.CONSTANT_ALIGNMENT), 1)
    stride += -stride % datatypes.CONSTANT_ALIGNMENT
    count = min(_INSTANCES, (_LARGEST_BUFFER - last.offset) // stride)
    buffer.members[-1] = _placed(last.name, element, count, last.offset)
    buffer.size = last.offset + count * stride
    return True


def _stored_members(owner: Any, date: int) -> list[datatypes.Member]:
    plain_count = 1 if date == layouts.UNITY_5_3 else 0
    return [_stored_member(each, plain_count) for each in owner.members]


@lru_cache(maxsize=4096)  # variants share most of their members
def _stored_member(row: Any, plain_count: int) -> datatypes.Member:
    count = 0 if row.count == plain_count else row.count
    return member(row.name, row.type, row.rows, row.columns, bool(row.is_matrix), count, row.offset)


def _common_members(
    vectors: list[Fields], matrices: list[Fields], names: Mapping[int, str]
) -> list[datatypes.Member]:
    shapes = [(each, 1, each["m_Dim"], False) for each in vectors]
    shapes += [(each, each["m_RowCount"], 4, True) for each in matrices]
    return [
        member(
            names[each["m_NameIndex"]],
            each["m_Type"],
            rows,
            columns,
            is_matrix,
            each["m_ArraySize"],
            each["m_Index"],
        )
        for each, rows, columns, is_matrix in shapes
    ]
