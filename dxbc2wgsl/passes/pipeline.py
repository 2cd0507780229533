"""The passes, in the order in which they run."""

from collections.abc import Callable
from typing import Final

from mypy_extensions import i64

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.passes.coalesce import coalesce
from dxbc2wgsl.passes.counters import find_counters, unpack_steps
from dxbc2wgsl.passes.dead_code import eliminate_dead_code
from dxbc2wgsl.passes.derivatives import hoist_derivatives
from dxbc2wgsl.passes.division import DIVISIONS, lower_constant_division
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


class Pass:
    def __init__(self, run: Callable[[EntryPoint], None], *only_for: Operation) -> None:
        """If operations are given, the pass is skipped for a shader that has none of them."""
        self.run = run
        self.only_for = ops.OperationSet(list(only_for)) if only_for else None


_COMPARISONS: Final = [ops.COMPARE, ops.COMPARE_TOP, ops.GATHER_COMPARE]
_CONSTRUCTS: Final = [ops.IF, ops.LOOP, ops.SWITCH]
_TEXTURES: Final = ops.of_form(ops.TEXTURE)


# Few shaders need the next passes, so each is imported only for one that does.


def _interpolation(entry: EntryPoint) -> None:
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
    from dxbc2wgsl.passes.textures.lod_queries import lower_lod_queries

    lower_lod_queries(entry)


def _sampler_state(entry: EntryPoint) -> None:
    if entry.options.samplers:
        from dxbc2wgsl.passes.textures.sampler_state import emulate_sampler_state

        emulate_sampler_state(entry)


def _comparisons(entry: EntryPoint) -> None:
    from dxbc2wgsl.passes.textures.comparisons import lower_comparisons

    lower_comparisons(entry)


def _channels(entry: EntryPoint) -> None:
    compares = any(entry.has(op) for op in _COMPARISONS)
    if entry.options.formats or entry.options.depth_textures or compares:
        from dxbc2wgsl.passes.textures.channels import swizzle_channels

        swizzle_channels(entry)


PASSES: Final[dict[str, Pass]] = {
    # From what Direct3D does to what WebGPU has.
    "unsupported": Pass(refuse_unsupported),
    "inputs": Pass(lower_inputs),
    "outputs": Pass(lower_outputs),
    "interpolation": Pass(_interpolation, ops.INTERPOLATE, ops.INTERPOLATE_CENTROID),
    "early-depth": Pass(_early_depth),
    "gather-offsets": Pass(lower_gather_offsets, ops.GATHER, ops.GATHER_COMPARE),
    "lod-clamp": Pass(_lod_clamp, *_TEXTURES),
    "lod-queries": Pass(_lod_queries, ops.QUERY_LOD),
    "sampler-state": Pass(_sampler_state, *_TEXTURES),
    "comparisons": Pass(_comparisons, *_COMPARISONS),
    "channels": Pass(_channels, *_TEXTURES),
    "1d-textures": Pass(lower_1d_textures, *_TEXTURES),
    "derivatives": Pass(hoist_derivatives, *_CONSTRUCTS),
    "idioms": Pass(recover_idioms),
    "division": Pass(lower_constant_division, *DIVISIONS),
    "precision": Pass(warn_of_precision),
    "opaque-constants": Pass(make_constants_opaque),
    # Optimisation and typing.
    "dce": Pass(eliminate_dead_code),
    "structures": Pass(read_whole_structures, ops.LOAD),
    "elements": Pass(recover_elements, ops.LOAD, ops.OR),
    "blends": Pass(recover_blends, ops.PART),
    "unpack": Pass(unpack_vectors),
    "ranges": Pass(remove_bounds_checks, *ops.of_form(ops.MEMORY)),
    "speculation": Pass(narrow_speculative_loads, ops.LOAD),
    "infer": Pass(infer_types),
    "uniformity": Pass(make_barriers_uniform, ops.BARRIER),
    # From SSA to variables and expressions.
    "counters": Pass(find_counters, ops.LOOP),
    "steps": Pass(unpack_steps, ops.LOOP),
    "out-of-ssa": Pass(leave_ssa, *_CONSTRUCTS),
    "share": Pass(share_repeats),
    "inline": Pass(inline_single_uses),
    "coalesce": Pass(coalesce, *_CONSTRUCTS),
}
_IN_ORDER: Final = list(PASSES.values())
_COUNT: Final = len(PASSES)


def run_passes(entry: EntryPoint, count: i64 = _COUNT) -> None:
    """Runs the passes in order, stopping after the first `count`."""
    for at in range(count):
        run_pass(entry, _IN_ORDER[at])


def run_pass(entry: EntryPoint, step: Pass) -> None:
    if step.only_for is None or step.only_for.meets(entry.operations):
        step.run(entry)
        if entry.has_stale_uses:
            eliminate_dead_code(entry)
