"""Everything that is imported at its first use, as `deferred.name`, to keep start-up short.

A build may start the command once for each shader, and most shaders need none of this. Modules
that mypyc compiles must use `getattr`, or they would link to a name before it is imported.
"""

from collections.abc import Callable, Collection
from importlib import import_module
from typing import TYPE_CHECKING, Any, Final

# Each is a module, or after a colon a name in one. A leading dot stands for this package.
DEFERRED: Final = """
    difflib hashlib importlib.metadata pickle tempfile tomllib
    .options.constants .options.pairs:for_all
    .containers.headers .containers.readers .containers.catalog .containers.searching
    .containers.unity.opening .containers.programs:EmbeddedProgram .containers.selection:Selection
    .dxbc.debug.names:add_source_names
    .rewrite.names:add_names .rewrite.steps:run_rewrites .layout.sharing:fit_buffers
    .passes.io.interpolation:lower_interpolation .passes.textures.lod_clamp:lower_lod_clamps
    .passes.textures.lod_queries:lower_lod_queries .passes.early_depth:lower_early_depth
    .passes.textures.comparisons:lower_comparisons .passes.textures.channels:swizzle_channels
    .passes.textures.sampler_state:emulate_sampler_state
    .reflection.reflect:reflect .reflection.source_map:locate_lines,SourceLocation
    .reflection:Attribute,Binding,HostNote,HostValue,Member,Reflection
    .stages.modules:lift_stage,translate_stage,warn_of_plan .stages.pipeline:link_pipeline
    .linker:LinkedPair,bind_group_layouts,link,plan_bindings .inspection:inspect
    .gpu .gpu.device.wgpu_device .gpu.device.wgpu_executor
    .gpu.validate.validation:identify,validate .gpu.run.wgpu_backend:dispatch,draw
    .batch.cache:Cache
    .unmatched:unmatched_keys .batch.stream:translate_many .bundle.builder:build
    .bundle.report:BuildReport .bundle.steps:run_build
"""
HOMES: Final = {
    name: (module, bool(names))
    for module, _, names in (entry.partition(":") for entry in DEFERRED.split())
    for name in (names or module.rpartition(".")[2]).split(",")
}


def exporter(module: str, names: Collection[str]) -> Callable[[str], Any]:
    """A `__getattr__` for a module that offers these deferred names as its own."""

    def load(name: str) -> Any:
        if name not in names or name not in HOMES:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        home, is_member = HOMES[name]
        found = import_module(home, __package__)
        return getattr(found, name) if is_member else found

    return load


if TYPE_CHECKING:
    import difflib as difflib
    import hashlib as hashlib
    import pickle as pickle
    import tempfile as tempfile
    import tomllib as tomllib
    from importlib import metadata as metadata

    from dxbc2wgsl.bundle.steps import run_build as run_build
    from dxbc2wgsl.containers import catalog as catalog
    from dxbc2wgsl.containers import headers as headers
    from dxbc2wgsl.containers import readers as readers
    from dxbc2wgsl.containers import searching as searching
    from dxbc2wgsl.containers.unity import opening as opening
    from dxbc2wgsl.dxbc.debug.names import add_source_names as add_source_names
    from dxbc2wgsl.gpu.device import wgpu_device as wgpu_device
    from dxbc2wgsl.gpu.device import wgpu_executor as wgpu_executor
    from dxbc2wgsl.gpu.validate.validation import identify as identify
    from dxbc2wgsl.gpu.validate.validation import validate as validate
    from dxbc2wgsl.options import constants as constants
    from dxbc2wgsl.options.pairs import for_all as for_all
    from dxbc2wgsl.reflection.reflect import reflect as reflect
    from dxbc2wgsl.reflection.source_map import locate_lines as locate_lines
    from dxbc2wgsl.rewrite.names import add_names as add_names
    from dxbc2wgsl.rewrite.steps import run_rewrites as run_rewrites
    from dxbc2wgsl.stages.modules import lift_stage as lift_stage
    from dxbc2wgsl.stages.modules import translate_stage as translate_stage
    from dxbc2wgsl.stages.modules import warn_of_plan as warn_of_plan
    from dxbc2wgsl.stages.pipeline import link_pipeline as link_pipeline
else:
    __getattr__ = exporter(__name__, HOMES)
