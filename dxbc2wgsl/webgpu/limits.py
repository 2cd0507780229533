"""The optional features and the limits that a device may have."""

from collections.abc import Collection
from typing import Final

FEATURES: Final = """
    bgra8unorm-storage clip-distances core-features-and-limits depth-clip-control
    depth32float-stencil8 dual-source-blending float32-blendable float32-filterable
    indirect-first-instance primitive-index rg11b10ufloat-renderable shader-f16 subgroups
    texture-component-swizzle texture-compression-astc texture-compression-astc-sliced-3d
    texture-compression-bc texture-compression-bc-sliced-3d texture-compression-etc2
    texture-formats-tier1 texture-formats-tier2 timestamp-query subgroup-size-control
""".split()
_IMPLIED_BY: Final = {"texture-formats-tier1": "texture-formats-tier2"}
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


def offers(features: Collection[str], feature: str) -> bool:
    return feature in features or _IMPLIED_BY.get(feature, feature) in features
