"""The passes, in the order in which they run."""

from collections.abc import Callable
from typing import Final

from mypy_extensions import i64

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.passes.coalesce import coalesce
from dxbc2wgsl.passes.counters import find_counters, unpack_steps
from dxbc2wgsl.passes.dead_code import eliminate_dead_code
from dxbc2wgsl.passes.derivatives import hoist_derivatives
from dxbc2wgsl.passes.division import lower_constant_division
from dxbc2wgsl.passes.elements.blends import recover_blends
from dxbc2wgsl.passes.elements.recovery import recover_elements
from dxbc2wgsl.passes.elements.structures import read_whole_structures
from dxbc2wgsl.passes.idioms.recovery import recover_idioms
from dxbc2wgsl.passes.infer import infer_types
from dxbc2wgsl.passes.inlining import inline_single_uses
from dxbc2wgsl.passes.io.inputs import lower_inputs
from dxbc2wgsl.passes.io.outputs import lower_outputs
from dxbc2wgsl.passes.opaque_constants import make_constants_opaque
from dxbc2wgsl.passes.out_of_ssa import leave_ssa
from dxbc2wgsl.passes.ranges import remove_bounds_checks
from dxbc2wgsl.passes.sharing import share_repeats
from dxbc2wgsl.passes.speculation import narrow_speculative_loads
from dxbc2wgsl.passes.textures.gather_offsets import lower_gather_offsets
from dxbc2wgsl.passes.textures.one_dimensional import lower_1d_textures
from dxbc2wgsl.passes.uniformity import make_barriers_uniform
from dxbc2wgsl.passes.unpacking import unpack_vectors
from dxbc2wgsl.passes.unsupported import refuse_unsupported, warn_of_precision

Pass = Callable[[EntryPoint], None]


def _compares(entry: EntryPoint) -> bool:
    return entry.has(ops.COMPARE) or entry.has(ops.COMPARE_TOP) or entry.has(ops.GATHER_COMPARE)


# Few shaders need the next passes, so each is imported only for one that does.
def _interpolation(entry: EntryPoint) -> None:
    if entry.has(ops.INTERPOLATE) or entry.has(ops.INTERPOLATE_CENTROID):
        from dxbc2wgsl.passes.io.interpolation import lower_interpolation

        lower_interpolation(entry)


def _early_depth(entry: EntryPoint) -> None:
    if entry.tests_depth_early:
        from dxbc2wgsl.passes.early_depth import lower_early_depth

        lower_early_depth(entry)


def _lod_clamp(entry: EntryPoint) -> None:
    if entry.clamps_lod:
        from dxbc2wgsl.passes.textures.lod_clamp import lower_lod_clamps

        lower_lod_clamps(entry)


def _lod_queries(entry: EntryPoint) -> None:
    if entry.has(ops.QUERY_LOD):
        from dxbc2wgsl.passes.textures.lod_queries import lower_lod_queries

        lower_lod_queries(entry)


def _sampler_state(entry: EntryPoint) -> None:
    if entry.options.samplers:
        from dxbc2wgsl.passes.textures.sampler_state import emulate_sampler_state

        emulate_sampler_state(entry)


def _comparisons(entry: EntryPoint) -> None:
    if _compares(entry):
        from dxbc2wgsl.passes.textures.comparisons import lower_comparisons

        lower_comparisons(entry)


def _channels(entry: EntryPoint) -> None:
    if entry.options.formats or entry.options.depth_textures or _compares(entry):
        from dxbc2wgsl.passes.textures.channels import swizzle_channels

        swizzle_channels(entry)


PASSES: Final[dict[str, Pass]] = {
    # From what Direct3D does to what WebGPU has.
    "unsupported": refuse_unsupported,
    "inputs": lower_inputs,
    "outputs": lower_outputs,
    "interpolation": _interpolation,
    "early-depth": _early_depth,
    "gather-offsets": lower_gather_offsets,
    "lod-clamp": _lod_clamp,
    "lod-queries": _lod_queries,
    "sampler-state": _sampler_state,
    "comparisons": _comparisons,
    "channels": _channels,
    "1d-textures": lower_1d_textures,
    "derivatives": hoist_derivatives,
    "idioms": recover_idioms,
    "division": lower_constant_division,
    "precision": warn_of_precision,
    "opaque-constants": make_constants_opaque,
    # Optimisation and typing.
    "dce": eliminate_dead_code,
    "structures": read_whole_structures,
    "elements": recover_elements,
    "blends": recover_blends,
    "unpack": unpack_vectors,
    "ranges": remove_bounds_checks,
    "speculation": narrow_speculative_loads,
    "infer": infer_types,
    "uniformity": make_barriers_uniform,
    # From SSA to variables and expressions.
    "counters": find_counters,
    "steps": unpack_steps,
    "out-of-ssa": leave_ssa,
    "share": share_repeats,
    "inline": inline_single_uses,
    "coalesce": coalesce,
}
_IN_ORDER: Final = list(PASSES.values())
_COUNT: Final = len(PASSES)


def run_passes(entry: EntryPoint, count: i64 = _COUNT) -> None:
    """Runs the passes in order, stopping after the first `count`."""
    for at in range(count):
        run_pass(entry, _IN_ORDER[at])


def run_pass(entry: EntryPoint, run: Pass) -> None:
    run(entry)
    if entry.has_stale_uses:
        eliminate_dead_code(entry)
