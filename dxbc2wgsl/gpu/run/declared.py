"""Sizes that are needed before a shader can be translated, so that no reflection can give them."""

import itertools
from collections.abc import Iterator

from dxbc2wgsl.gpu.run.resources import Resources, as_mips, own_key
from dxbc2wgsl.ir.description import UNBOUNDED, Description
from dxbc2wgsl.options import Options
from dxbc2wgsl.options.keys import is_listed, look_up, resource_keys


def array_sizes(
    stage: str, description: Description, resources: Resources, options: Options
) -> Iterator[tuple[str, int]]:
    """The length of each unbounded range and the layers of each multisampled array."""
    for each in description.resources():
        if each.last != UNBOUNDED and each.dimension != "2d-multisampled-array":
            continue
        name = each.name
        keys = resource_keys(stage, each.label(each.first), each.space, name)
        if look_up(options.array_sizes, keys) is not None:
            continue
        if each.last == UNBOUNDED:
            for size in itertools.count():
                register, element = each.label(each.first + size), name and f"{name}[{size}]"
                if not is_listed(resources, resource_keys(stage, register, each.space, element)):
                    break
            yield own_key(keys), size or 1  # with none given, binding the first reports it missing
        elif key := next((key for key in keys if key in resources), None):
            yield own_key(keys), len(as_mips(key, resources[key], each.dimension)[0])
