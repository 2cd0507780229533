"""The optional features and the limits that a device may have."""

from collections.abc import Collection, Mapping
from typing import Final

FEATURES: Final = """
    bgra8unorm-storage clip-distances core-features-and-limits depth-clip-control
    depth32float-stencil8 dual-source-blending float32-blendable float32-filterable
    indirect-first-instance primitive-index rg11b10ufloat-renderable shader-f16 subgroups
    texture-component-swizzle texture-compression-astc texture-compression-astc-sliced-3d
    texture-compression-bc texture-compression-bc-sliced-3d texture-compression-etc2
    texture-formats-tier1 texture-formats-tier2 timestamp-query subgroup-size-control
""".split()
_IMPLIED_BY: Final = {
    "texture-formats-tier1": "texture-formats-tier2",
    "rg11b10ufloat-renderable": "texture-formats-tier1",
}
LIMITS: Final = """
    maxBindGroups maxBindGroupsPlusVertexBuffers maxBindingsPerBindGroup maxBufferSize
    maxColorAttachmentBytesPerSample maxColorAttachments maxComputeInvocationsPerWorkgroup
    maxComputeWorkgroupSizeX maxComputeWorkgroupSizeY maxComputeWorkgroupSizeZ
    maxComputeWorkgroupStorageSize maxComputeWorkgroupsPerDimension
    maxDynamicStorageBuffersPerPipelineLayout maxDynamicUniformBuffersPerPipelineLayout
    maxImmediateSize maxInterStageShaderVariables maxSampledTexturesPerShaderStage
    maxSamplersPerShaderStage maxStorageBufferBindingSize maxStorageBuffersInFragmentStage
    maxStorageBuffersInVertexStage maxStorageBuffersPerShaderStage maxStorageTexturesInFragmentStage
    maxStorageTexturesInVertexStage maxStorageTexturesPerShaderStage maxTextureArrayLayers
    maxTextureDimension1D maxTextureDimension2D maxTextureDimension3D maxUniformBufferBindingSize
    maxUniformBuffersPerShaderStage maxVertexAttributes maxVertexBufferArrayStride maxVertexBuffers
    minStorageBufferOffsetAlignment minUniformBufferOffsetAlignment
""".split()

# WebGPU's default, and the most that is assumed of a target whose own limit is not given.
LIMIT_RANGES: Final = {
    "maxBindGroups": (4, 4),
    "maxBindingsPerBindGroup": (1000, 1000),
    "maxColorAttachmentBytesPerSample": (32, 128),
    "maxColorAttachments": (8, 8),
    "maxComputeInvocationsPerWorkgroup": (256, 1024),
    "maxComputeWorkgroupSizeX": (256, 1024),
    "maxComputeWorkgroupSizeY": (256, 1024),
    "maxComputeWorkgroupSizeZ": (64, 64),
    "maxComputeWorkgroupStorageSize": (16384, 32768),
    "maxInterStageShaderVariables": (16, 31),
    "maxSampledTexturesPerShaderStage": (16, 32),
    "maxSamplersPerShaderStage": (16, 32),
    "maxStorageBuffersPerShaderStage": (8, 32),
    "maxStorageTexturesPerShaderStage": (4, 32),
    "maxUniformBufferBindingSize": (65536, 65536),
    "maxUniformBuffersPerShaderStage": (12, 15),
    "maxVertexAttributes": (16, 32),
}
DEFAULT_LIMITS: Final = {name: default for name, (default, _) in LIMIT_RANGES.items()}

# What WGSL itself promises, and no device can raise. Safari holds shaders to these.
PRIVATE_BYTES: Final = 8192
FUNCTION_BYTES: Final = 8192
STRUCT_MEMBERS: Final = 1023
CONSTRUCTOR_ELEMENTS: Final = 2047
NO_LIMIT: Final = 1 << 64


def stage_limit(limits: Mapping[str, int], what: str, stage: str) -> int:
    """`what` is "StorageBuffers" or "StorageTextures"."""
    names = (f"max{what}PerShaderStage", f"max{what}In{stage.capitalize()}Stage")
    return min(limits.get(name, NO_LIMIT) for name in names)


def most_invocations(group: list[int], limits: Mapping[str, int]) -> int:
    """The most invocations in a workgroup of one dimension, or 0 if this group needs no split."""
    x, y, z = group
    total = limits.get("maxComputeInvocationsPerWorkgroup", 1024)
    most_x, most_y, most_z = [limits.get("maxComputeWorkgroupSize" + axis, 1024) for axis in "XYZ"]
    fits = x * y * z <= total and x <= most_x and y <= most_y and z <= most_z
    return 0 if fits else min(total, most_x)


def offers(features: Collection[str], feature: str) -> bool:
    implier = _IMPLIED_BY.get(feature)
    return feature in features or (implier is not None and offers(features, implier))
