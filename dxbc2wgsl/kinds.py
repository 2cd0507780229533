"""The kinds of stage, binding and host value, as the reflection spells them."""

from typing import Literal

Stage = Literal["vertex", "fragment", "compute"]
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
HostValueKind = Literal[
    "base-vertex",  # the draw's firstVertex or baseVertex
    "base-instance",  # the draw's firstInstance
    "render-target-index",  # the layer that is bound, and the number of layers
    "viewport-index",  # the viewport that is set
    "texture-size",  # width, height, and depth or layers, of a texture or a "buffer-texture"
    "element-count",  # of a typed buffer whose elements are smaller than a word
    "class-instance",  # function table, constant buffer, first row, first texture, first sampler
]
