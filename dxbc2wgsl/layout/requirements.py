"""Works out the features and limits that a shader needs, and checks that the target has them."""

from typing import Final

from mypy_extensions import mypyc_attr

from dxbc2wgsl.diagnostics import OptionsError, Setting
from dxbc2wgsl.ir.interface import Port
from dxbc2wgsl.layout.own_memory import warn_of_limit
from dxbc2wgsl.layout.variables import Layout, Signature
from dxbc2wgsl.webgpu.formats import attachment_cost, attachment_feature, find_format
from dxbc2wgsl.webgpu.limits import (
    DEFAULT_LIMITS,
    FUNCTION_BYTES,
    LIMIT_RANGES,
    STRUCT_MEMBERS,
    offers,
)

_FEWEST_BINDINGS: Final = 4  # a stage with no more than this is within every default limit
_WAYS_OUT: Final = {
    "maxInterStageShaderVariables": "link the two stages, which packs their varyings",
    "maxComputeWorkgroupStorageSize": "give that limit, so that the rest goes to a buffer",
    "maxColorAttachmentBytesPerSample": "use smaller formats, or draw the targets in two passes",
    "maxUniformBuffersPerShaderStage": "give that limit, so that the rest become storage buffers",
    "maxStorageTexturesPerShaderStage": "give that limit, so that the rest become buffers",
}


@mypyc_attr(acyclic=True)
class Needs:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.has_target = bool(layout.options.limits)
        self.limits: dict[str, int] = {}  # those above WebGPU's defaults

    def require(self, limit: str, needed: int) -> None:
        default = DEFAULT_LIMITS[limit]
        if needed > default:
            self.limits[limit] = max(needed, self.limits.get(limit, 0))
        if self.has_target and limit in self.layout.options.limits:
            self.check_target(limit, needed)
        elif needed > default:
            if needed > LIMIT_RANGES[limit][1]:
                raise self.layout.diagnostics.refuse(
                    "target-limit",
                    f"the shader needs {limit} of {needed}, and WebGPU's default is {default}: "
                    f"{_way_out(limit)}, or say in the `limits` option that the target has as much",
                )
            self.layout.diagnostics.warn(
                "needs-limit",
                f"the device must be asked for {limit} of {needed}, above WebGPU's default of "
                f"{default}: give the target's own in the `limits` option",
                assumed=Setting("limits", needed, limit),
            )

    def check_target(self, limit: str, needed: int) -> None:
        offered = self.layout.options.limits.get(limit, needed)
        if needed > offered:
            raise self.layout.diagnostics.refuse(
                "target-limit",
                f"the shader needs {limit} of {needed} and the target has {offered}: "
                + _way_out(limit),
            )


def _way_out(limit: str) -> str:
    return _WAYS_OUT.get(
        limit, "use a device that has more, or a variant of the shader that binds less"
    )


def check_requirements(layout: Layout, signatures: list[Signature]) -> dict[str, int]:
    """Returns the limits that must be raised. The bindings have to be numbered already."""
    needs = Needs(layout)
    if layout.stage == "fragment" and layout.options.target_types:
        _check_targets(needs)
    _check_sizes(layout)
    for feature in layout.module.features:
        _require_feature(layout, feature)
    if layout.bindings:
        _check_numbers(needs, layout)
    if needs.has_target or len(layout.bindings) > _FEWEST_BINDINGS:
        _count_bindings(needs, layout)
    for signature in signatures:
        if layout.stage == "compute":
            x, y, z = signature.workgroup_size
            needs.require("maxComputeInvocationsPerWorkgroup", x * y * z)
            needs.require("maxComputeWorkgroupSizeX", x)
            needs.require("maxComputeWorkgroupSizeY", y)
            needs.require("maxComputeWorkgroupSizeZ", z)
            needs.require("maxComputeWorkgroupStorageSize", layout.workgroup_bytes)
        elif layout.stage == "vertex":
            _check_vertex(needs, signature)
        else:
            _check_fragment(needs, signature)
    return needs.limits


def _require_feature(layout: Layout, feature: str) -> None:
    offered = layout.options.features
    if offered is None:
        layout.diagnostics.warn(
            "needs-feature",
            f"the device must be asked for the optional feature {feature}: list the target's "
            "own in the `features` option",
            assumed=Setting("features", (feature,)),
        )
    elif not offers(offered, feature):
        raise layout.diagnostics.refuse(
            "missing-feature",
            f"the shader needs the feature {feature}, which the `features` option does not list"
            + (": link it, which does without" if feature == "primitive-index" else ""),
        )


def _check_numbers(needs: Needs, layout: Layout) -> None:
    """Checks the group and binding numbers.

    Only an option can put them past the limits, so that is an error in the options.
    """
    groups = layout.bindings[-1].group + 1  # they are sorted
    bindings = 0
    for bound in layout.bindings:
        bindings = max(bindings, bound.binding + 1)
    if needs.has_target or groups > 4 or bindings > 1000:
        for limit, needed in (("maxBindGroups", groups), ("maxBindingsPerBindGroup", bindings)):
            offered = layout.options.limits.get(limit, DEFAULT_LIMITS[limit])
            if needed > offered:
                raise OptionsError(
                    "binding-out-of-range",
                    f"the bindings need {limit} of {needed} and the target has {offered}: "
                    "use lower numbers or the dense scheme, or raise it in `limits`",
                )
            needs.require(limit, needed)


def _count_bindings(needs: Needs, layout: Layout) -> None:
    uniform = storage = textures = storage_textures = samplers = largest = 0
    for bound in layout.bindings:
        if bound.buffer_type == "uniform":
            uniform += 1
            largest = max(largest, bound.size or 0)
        elif bound.buffer_type:
            storage += 1
        elif bound.kind == "sampler":
            samplers += 1
        elif bound.kind == "storage-texture":
            storage_textures += 1
        else:
            textures += 1
    needs.require("maxUniformBuffersPerShaderStage", uniform)
    needs.require("maxUniformBufferBindingSize", largest)
    needs.require("maxStorageBuffersPerShaderStage", storage)
    needs.require("maxSampledTexturesPerShaderStage", textures)
    needs.require("maxStorageTexturesPerShaderStage", storage_textures)
    needs.require("maxSamplersPerShaderStage", samplers)
    if needs.has_target and layout.stage != "compute":
        stage = layout.stage.capitalize()
        needs.check_target(f"maxStorageBuffersIn{stage}Stage", storage)
        needs.check_target(f"maxStorageTexturesIn{stage}Stage", storage_textures)


def _check_vertex(needs: Needs, signature: Signature) -> None:
    needs.require("maxVertexAttributes", _locations(signature.parameters))
    clip_vectors = 0
    for port in signature.results:
        if port.builtin == "clip_distances":
            clip_vectors = (port.width + 3) // 4
    needs.require("maxInterStageShaderVariables", _locations(signature.results) + clip_vectors)


def _check_fragment(needs: Needs, signature: Signature) -> None:
    locations = _locations(signature.parameters)
    variables = len([port for port in signature.parameters if port.builtin != "position"])
    needs.require("maxInterStageShaderVariables", max(locations, variables))
    if needs.has_target:
        needs.require("maxColorAttachments", _locations(signature.results))


def _check_targets(needs: Needs) -> None:
    """Requires the bytes and features of the render targets whose formats the options give."""
    total = 0
    for _, name in sorted(needs.layout.options.target_types.items()):
        format = find_format(name)
        if format is not None:
            cost, alignment = attachment_cost(format)
            total += -total % alignment + cost
            if feature := attachment_feature(format):
                needs.layout.module.require_feature(feature)
    needs.require("maxColorAttachmentBytesPerSample", total)


def _check_sizes(layout: Layout) -> None:
    """Warns of structs and functions past WGSL's limits, which no pass can make smaller."""
    for struct in layout.structs:
        if len(struct.members) > STRUCT_MEMBERS:
            warn_of_limit(layout, f"a struct of {len(struct.members):,} members", STRUCT_MEMBERS)
    for entry in layout.module.entry_points:
        size = 0
        for block in entry.blocks:
            for phi in block.phis:
                size += 0 if phi.reuses_variable else 4 * phi.width
        if size > FUNCTION_BYTES:
            warn_of_limit(layout, f"{size:,} bytes of variables in a function", FUNCTION_BYTES)


def _locations(ports: list[Port]) -> int:
    count = 0
    for port in ports:
        count = max(count, port.location + 1)
    return count
