"""Functions that stand in for WGSL's samples, where a draw binds what WebGPU will not filter.

Each takes the arguments of the built-in that it replaces, with a sampler whose filters are all
nearest. So the sampler still does the addressing, and the shader blends the texels.
"""

from collections.abc import Iterator
from typing import Any, Final

from dxbc2wgsl.wgsl import library
from dxbc2wgsl.wgsl.types import function_text

_STATE: Final = """struct d3d_Filter {
  is_min_linear: bool,
  is_mag_linear: bool,
  is_mip_linear: bool,
  least_lod: f32,
  most_lod: f32,
  is_depth: bool,
}"""
_STATE_VALUE: Final = (
    "d3d_Filter(${minLinear}, ${magLinear}, ${mipmapLinear}, ${lodMinClamp}, ${lodMaxClamp}, "
    "${isDepth})"
)
_DEPTH: Final = "vec4f(value.x, 0.0, 0.0, 1.0)"  # WebGPU leaves the other channels undefined
# What each built-in takes after the coordinates and the layer. `{}` is the coordinates' type.
_ARGUMENTS: Final = {
    "textureSampleBias": ["bias: f32"],
    "textureSampleLevel": ["lod: f32"],
    "textureSampleGrad": ["dx: {}", "dy: {}"],
}


class _Shape:
    def __init__(self, view: str) -> None:
        self.name = view.replace("-", "_")
        self.is_cube = view.startswith("cube")
        self.axes = 2 if view.startswith("2d") else 3
        self.vector = f"vec{self.axes}f"
        self.layer = ", layer" if view.endswith("array") else ""
        self.parameters = f"image: texture_{self.name}<f32>, nearest: sampler, at: {self.vector}"
        self.parameters += self.layer and ", layer: i32"
        self.top_size = "textureDimensions(image)" + ".xxx" * self.is_cube


def cases(
    builtin: str, view: str, has_offset: bool, channel: int | None
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields the cases for one sampling built-in.

    `channel` is given only for a gather, which no filter affects.
    """
    shape = _Shape(view)
    more = [each.format(shape.vector) for each in _ARGUMENTS.get(builtin, [])]
    more += [f"offset: vec{shape.axes}i"] * has_offset
    parameters = ", ".join([shape.parameters, *more])
    suffix = f"{builtin.removeprefix('texture').lower()}_{shape.name}{'_offset' * has_offset}"

    def case(verb: str, body: list[str], others: list[str], state: str = "") -> dict[str, Any]:
        name, pair = f"d3d_{verb}_{suffix}", "${name}, ${sampler},"
        head = f"fn {name}({state and 'state: d3d_Filter, '}{parameters}) -> vec4f"
        call = f"{builtin}({'' if channel is None else f'{channel}, '}{pair}"
        return {
            "declare": [function_text(head, body), *others],
            "replace": {call: f"{name}({state}{pair}"},
        }

    if channel is not None:
        if channel:
            yield "depth", case(f"depth{channel}", [f"return vec4f({float(channel == 3)});"], [])
        return
    helpers: dict[str, str] = {}
    offset = f"{shape.vector}({'offset' * has_offset})"
    body = [
        *_lod(builtin, shape, helpers),
        f"return d3d_filter_{shape.name}(state, image, nearest, at{shape.layer}, lod, {offset});",
    ]
    others = [_STATE, _filter(shape), _filter_level(shape, helpers), *helpers.values()]
    yield "linear", case("linear", body, others, _STATE_VALUE + ", ")
    if has_offset:  # the built-in needs a constant offset, so it cannot be passed a parameter
        yield "depth", case("linear", body, others, _STATE_VALUE + ", ")
    else:
        names = "".join(f", {each.partition(':')[0]}" for each in more)
        sample = f"let value = {builtin}(image, nearest, at{shape.layer}{names});"
        yield "depth", case("depth", [sample, f"return {_DEPTH};"], [])


def _lod(builtin: str, shape: _Shape, helpers: dict[str, str]) -> list[str]:
    if builtin == "textureSampleLevel":
        return []
    slopes = ["dx", "dy"] if builtin == "textureSampleGrad" else ["dpdx(at)", "dpdy(at)"]
    if shape.is_cube:
        on_face = library.require("slope_on_face", 1, helpers)
        slopes = [f"{on_face}(at, {each})" for each in slopes]
    padding = ", 0.0" * (3 - shape.axes)
    in_texels = ", ".join(f"vec3f({each} * size{padding})" for each in slopes)
    bias = " + bias" * (builtin == "textureSampleBias")
    return [
        f"let size = {shape.vector}({shape.top_size});",
        f"let lod = {library.require('lod', 1, helpers)}({in_texels}){bias};",
    ]


def _filter(shape: _Shape) -> str:
    """Chooses the filter and one or two mip levels, as a sampler does."""
    at_level = f"d3d_filter_level_{shape.name}(image, nearest, at{shape.layer}, offset, is_linear"
    parameters = f"state: d3d_Filter, {shape.parameters}, lod: f32, offset: {shape.vector}"
    return function_text(
        f"fn d3d_filter_{shape.name}({parameters}) -> vec4f",
        [
            "let wanted = clamp(lod, state.least_lod, state.most_lod);",
            "let is_linear = select(state.is_mag_linear, state.is_min_linear, wanted > 0.0);",
            "let exact = min(wanted, f32(textureNumLevels(image) - 1u));",
            "let level = floor(select(exact + 0.5, exact, state.is_mip_linear));",
            f"var value = {at_level}, level);",
            "if state.is_mip_linear && exact > level {",
            f"  value = mix(value, {at_level}, level + 1.0), exact - level);",
            "}",
            f"return select(value, {_DEPTH}, state.is_depth);",
        ],
    )


def _filter_level(shape: _Shape, helpers: dict[str, str]) -> str:
    """Blends the texels around a point. Past a cube's face, a direction finds the next face."""
    vector, whole, axes = shape.vector, f"vec{shape.axes}u", "xyz"[: shape.axes]
    mip_size = library.require("mip_size", shape.axes, helpers)
    place = ["var place = at * size + offset - 0.5;"]
    centre = "(first + far + 0.5) / size"
    if shape.is_cube:
        place = [
            "let span = abs(at);",
            "let axis = select(select(0, 1, span.y >= span.x), 2, span.z >= max(span.x, span.y));",
            "let is_major = vec3i(axis) == vec3i(0, 1, 2);",
            "var place = select((at / span[axis] + 1.0) * 0.5 * size - 0.5, vec3f(), is_major);",
        ]
        centre = f"select(2.0 * {centre} - 1.0, sign(at), is_major)"
    bits = ", ".join(f"{axis}u" for axis in range(shape.axes))
    parameters = f"{shape.parameters}, offset: {vector}, is_linear: bool, level: f32"
    return function_text(
        f"fn d3d_filter_level_{shape.name}({parameters}) -> vec4f",
        [
            f"let size = {vector}({mip_size}({shape.top_size}, u32(level)));",
            *place,
            "if !is_linear { place = floor(place + 0.5); }",
            "let first = floor(place);",
            "var value = vec4f();",
            f"for (var corner = 0u; corner < {1 << shape.axes}u; corner++) {{",
            f"  let far = {vector}(({whole}(corner) >> {whole}({bits})) & {whole}(1u));",
            "  let shares = abs(1.0 - far - (place - first));",
            f"  let share = {' * '.join(f'shares.{axis}' for axis in axes)};",
            "  if share > 0.0 {",
            f"    let centre = {centre};",
            f"    value += share * textureSampleLevel(image, nearest, centre{shape.layer}, level);",
            "  }",
            "}",
            "return value;",
        ],
    )
