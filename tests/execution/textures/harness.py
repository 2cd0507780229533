"""Runs texture instructions on rows of operands. t0 and u0 carry the rows, so tests use others."""

import numpy as np

from tests.support.assembler import assemble
from tests.support.kernels import GROUP_SIZE, UNTOUCHED, kernel, run_kernel, words
from tests.support.texturing import declare

SAMPLERS = "dcl_sampler s0, mode_default\ndcl_sampler s1, mode_comparison"
# Filter weights need have only 8 bits.
FILTER_ERROR = 0.012


def in_threads(backend, body, rows, declarations, resources, options=None):
    """Floats in, and (threads, outputs, 4) floats out."""
    return run_kernel(
        backend,
        body,
        rows,
        declarations=declarations + SAMPLERS,
        resources=resources,
        options=options,
    ).view(np.float32)


def with_uavs(backend, body, rows, declarations, resources, options=None):
    """Every UAV after the run. The spare threads of the last group do nothing."""
    rows = words(rows).reshape(len(rows), -1, 4)
    guard = f"uge r15.x, vThreadID.x, l({len(rows)})\nretc_nz r15.x\nout[0] r0.xyzw\n"
    listing, outputs = kernel(guard + body, rows.shape[1], declarations)
    initial = np.full((len(rows), outputs, 4), UNTOUCHED, np.uint32)
    results = backend.dispatch(
        shader=assemble(listing),
        resources={"t0": rows, "u0": initial, **resources},
        groups=(-(-len(rows) // GROUP_SIZE), 1, 1),
        options=options,
    )
    return results | {"u0": results["u0"][:, 1:]}


def in_quads(backend, body, rows, slopes, declarations, resources, options=None):
    """Like `in_threads`, in a pixel shader where each row is the top left pixel of a quad.

    The quad's other pixels add `slopes`, (rows, 2, 4), to r0: the first to the right, the second
    below.
    """
    rows = np.asarray(rows, np.float32).reshape(len(rows), -1, 4)
    slopes = np.broadcast_to(np.asarray(slopes, np.float32), (len(rows), 2, 4))
    inputs = rows.shape[1]
    pixels = np.empty((inputs, 2, len(rows), 2, 4), np.float32)
    for y, x in np.ndindex(2, 2):
        pixels[:, y, :, x] = rows.swapaxes(0, 1)
        pixels[0, y, :, x] += x * slopes[:, 0] + y * slopes[:, 1]
    # The rows come from a texture, since lavapipe's helper pixels read nothing from a buffer.
    lines = [
        "ps_5_0",
        declare("texture2darray", "t0") + declarations + SAMPLERS,
        f"dcl_uav_structured u0, {16 * body.count('out ')}",
        "dcl_input_ps_siv linear noperspective v0.xy, position",
        "dcl_output o0.xyzw",
        "dcl_temps 16",
        "ftou r15.xy, v0.xyxx",
        *(f"mov r15.zw, l(0, 0, {n}, 0)\nld r{n}.xyzw, r15.xyzw, t0.xyzw" for n in range(inputs)),
        f"imad r15.x, r15.y, l({2 * len(rows)}), r15.x",
    ]
    first, *parts = body.split("out ")
    lines.append(first)
    lines += [
        f"store_structured u0.xyzw, r15.x, l({16 * n}), {part}" for n, part in enumerate(parts)
    ]
    results = backend.draw(
        pixel=assemble("\n".join([*lines, "ret"])),
        resources={
            "t0": pixels.reshape(inputs, 2, -1, 4),
            "u0": np.zeros((2, len(rows), 2, len(parts), 4), np.float32),
            **resources,
        },
        targets={"o0": np.zeros((2, 2 * len(rows), 4), np.uint8)},
        options=options,
    )
    return results["u0"][0, :, 0]


def places(count, low=0.0, high=1.0, seed=0):
    """Coordinates that keep clear of the edges and centres of texels, up to a size of 16."""
    steps = np.random.default_rng(seed).integers(int(low * 32), int(high * 32), (count, 4))
    return ((steps + 0.5) / 32).astype(np.float32)


def assert_close(actual, expected, error=FILTER_ERROR):
    expected = np.asarray(expected, float)
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual, expected, rtol=0, atol=error)
