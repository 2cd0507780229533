"""Names a value as its HLSL did, or else after what it plainly is. The rest are numbered."""

from functools import lru_cache
from typing import Final

from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.datatypes import F32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import Lanes, is_constant, is_one_vector, is_splat, number_of, width_of
from dxbc2wgsl.ir.memory import Element, access_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Arena, Counter, Phi, Value, is_of
from dxbc2wgsl.ir.simplify import real_constant
from dxbc2wgsl.ir.textures import TextureAccess
from dxbc2wgsl.layout.names import Names
from dxbc2wgsl.layout.variables import Signature

_QUERIES: Final = {
    ops.QUERY_SIZE: "size",
    ops.QUERY_LAYERS: "layers",
    ops.QUERY_LEVELS: "levels",
    ops.QUERY_SAMPLES: "samples",
    ops.QUERY_ELEMENTS: "count",
    ops.LENGTH: "count",
}
# What a texture's name may have around the thing that it holds.
_PREFIXES: Final = ("g_", "s_", "t_", "_", "texture", "tex", "tx", "Tex")
_SUFFIXES: Final = ("Texture", "_texture", "Tex", "_tex", "Map", "_map", "Sampler")
# The name for the result of each operation.
_MADE: Final = ops.by_number(
    {
        ops.NORMALIZE: "unit",
        ops.REFLECT: "reflected",
        ops.REFRACT: "refracted",
        ops.CROSS: "crossed",
        ops.MAGNITUDE: "len",
        ops.DISTANCE: "dist",
        ops.FSUB: "one_minus",
        ops.POW: "power",
        ops.MATRIX: "matrix",
        ops.SIN: "sine",
        ops.COS: "cosine",
        ops.FRACT: "fraction",
        ops.FLOOR: "floored",
        **dict.fromkeys([ops.MATRIX_TIMES, ops.TIMES_MATRIX], "product"),
        **dict.fromkeys([ops.MIX, ops.LERP], "mixed"),
        **dict.fromkeys([ops.SATURATE, ops.FCLAMP, ops.ICLAMP, ops.UCLAMP], "clamped"),
        **dict.fromkeys([ops.SMOOTHSTEP, ops.SMOOTHSTEP_ANY], "smoothed"),
        **dict.fromkeys([ops.ACOS, ops.ASIN, ops.ATAN, ops.ATAN2], "angle"),
        **dict.fromkeys([ops.DDX, ops.DDX_COARSE, ops.DDX_FINE], "dx"),
        **dict.fromkeys([ops.DDY, ops.DDY_COARSE, ops.DDY_FINE], "dy"),
    }
)
_ONE: Final = real_constant(1.0)
_COUNTERS: Final = ("i", "j", "k", "l", "m", "n")
_FLOAT_COUNTERS: Final = ("t", "s", "r")


@mypyc_attr(acyclic=True)
class Namer:
    def __init__(self, ir: Arena, names: Names, source_names: dict[int, str]) -> None:
        self._ir = ir
        self._names = names
        self._source_names = source_names
        self._outputs: dict[Value, str] = {}
        self._first_output: i64 = 1 << 62  # the least number among those, which few values reach
        self._stems: dict[str, str] = {}  # what a texture's texels are called
        self._counters: list[str] = []  # the counters' names in the loops that are open
        self._reusable: set[str] = set()  # names of counters that end with their loops

    def find_outputs(self, entry: EntryPoint, signature: Signature) -> None:
        """A value that is most of an output is named after it."""
        sources = entry.blocks[-1].values[-1].sources
        taken = 0
        for at, port in enumerate(signature.results):
            if port.outputs and taken < len(sources):
                lanes = sources[taken]
                is_color = entry.target_stage == "fragment" and not port.builtin
                is_only = is_color and len(signature.results) == 1
                if _is_mostly_first(self._ir, lanes) and self._ir.value(lanes) not in self._outputs:
                    self._outputs[self._ir.value(lanes)] = (
                        "color" if is_only else signature.result_names[at]
                    )
                    self._first_output = min(self._first_output, number_of(lanes))
            taken += len(port.outputs)

    def name_of(self, value: Value) -> str:
        """Claims a name for it. Empty if there is nothing to call it."""
        if self._source_names and (wish := self._source_name(value)):
            return self._names.claim(wish)
        detail = value.detail
        if detail is not None and value.op in _QUERIES:
            return self._names.claim(_QUERIES[value.op])
        if isinstance(detail, TextureAccess) and value.op is not ops.ATOMIC_TEXEL:
            return self._claim_texel(detail.texture.name or "")
        if value.op is ops.BLEND:
            return self._names.claim("blended")
        if value.op is ops.ELEMENT:
            array = detail.array if isinstance(detail, Element) else access_of(value).memory.name
            if name := _singular(array or ""):
                return self._names.claim(name)
        if value.number >= self._first_output and value in self._outputs:
            wish = self._outputs[value]
            return self._names.claim(wish if self._names.is_free(wish) else "out_" + wish)
        if isinstance(value, Phi):
            stem = self._stem_of_leaf(value.initial)
            return stem and self._names.claim(stem)
        made = _MADE[value.op.number]
        if made is None:
            return ""
        if value.op is ops.FSUB:
            is_complement = self._ir.first(value.sources[0]) == _ONE and is_splat(value.sources[0])
            stem = self._stem_of_leaf(value.sources[1]) if is_complement else ""
            return stem and self._names.claim(f"{made}_{stem}")
        if value.op is ops.NORMALIZE and (stem := self._stem_of_leaf(value.sources[0])):
            return self._names.claim(f"{made}_{stem}")
        return self._names.claim_legal(made)

    def _stem_of_leaf(self, lanes: Lanes) -> str:
        """`ambient` for `globals._Ambient`. Empty unless it is a named constant or an input."""
        value = self._ir.value(lanes)
        if value.op is not ops.REFERENCE or value.detail is None or not is_one_vector(lanes):
            return ""
        if width_of(lanes) < min(value.width, 3):  # a vector may hold several things
            return ""
        name = value.detail.describe().rpartition(".")[2]
        return _stem_of(name) if name.isidentifier() else ""

    def _source_name(self, value: Value) -> str:
        if not isinstance(value, Phi):
            return self._source_names.get(value.origin, "")
        for lanes in value.sources:
            if lanes and (name := self._source_names.get(self._ir.value(lanes).origin)):
                return name
        return (
            self._source_names.get(self._ir.value(value.initial).origin, "")
            if value.initial
            else ""
        )

    def _claim_texel(self, texture: str) -> str:
        """Claims a name such as `albedo` for a texel, or `albedo_texel` if that is taken."""
        stem = _stem_of(texture)
        if not stem:
            return self._names.claim_legal("texel")
        if stem not in self._stems:
            self._stems[stem] = stem if self._names.is_free(stem) else stem + "_texel"
        return self._names.claim(self._stems[stem])

    def open_loop(self, counter: Counter | None = None) -> str:
        """Claims a name for the counter, if the loop declares one."""
        name = "" if counter is None else self._counter_name(counter)
        if counter is not None and not counter.outlives_loop:
            self._reusable.add(name)
        self._counters.append(name)
        return name

    def _counter_name(self, counter: Counter) -> str:
        wish = self._source_names.get(counter.origin, "")
        letters = _FLOAT_COUNTERS if counter.phi.type == F32 else _COUNTERS
        for name in (wish,) if wish else letters:
            if name in self._reusable and name not in self._counters and not counter.outlives_loop:
                return name
            # `claim` never gives out i or j, as generated functions use them, so it is bypassed.
            if name in letters and self._names.is_unclaimed(name):
                return self._names.claim_legal(name)
        return self._names.claim(wish or "index")

    def close_loop(self) -> None:
        self._counters.pop()


@lru_cache(maxsize=1024)
def _stem_of(texture: str) -> str:
    """`diffuse` for `texDiffuseMap`. Empty if too little is left."""
    stem = texture.partition("[")[0]
    for prefix in _PREFIXES:
        rest = stem.removeprefix(prefix)
        if prefix.endswith("_") or rest[:1].isupper() or rest[:1] == "_":
            stem = rest
    for suffix in _SUFFIXES:
        stem = stem.removesuffix(suffix)
    stem = stem.strip("_")
    if len(stem) < 2 or not stem[0].isalpha():
        return ""
    return stem[:1].lower() + stem[1:] if stem[1].islower() else stem.lower()


def _singular(array: str) -> str:
    """`light` for `g_Lights`. Empty unless the name is a plain plural."""
    stem = array.removeprefix("g_").lstrip("_")
    if len(stem) < 3 or not stem.endswith("s") or stem.endswith(("ss", "us", "is", "ies")):
        return ""
    stem = stem[0].lower() + stem[1:]
    if stem.endswith(("atrices", "ndices", "ertices")):
        return stem[:-4] + ("ix" if stem.endswith("atrices") else "ex")
    return stem[:-1]


def _is_mostly_first(ir: Arena, lanes: Lanes) -> bool:
    value = ir.value(lanes)
    count: i64 = 0
    for at in range(width_of(lanes)):
        lane = ir.lane(lanes, at)
        if is_of(lane, value):
            count += 1
        elif not is_constant(lane) and count < 3:
            return False
    return count == value.width and (count > 1 or width_of(lanes) == 1)
