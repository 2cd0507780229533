import gc
import sys
from concurrent.futures import ThreadPoolExecutor

import dxbc2wgsl
from dxbc2wgsl.dxbc import operands
from tests.robustness.mutations import seeds
from tests.support.assembler import assemble


def result(blob):
    try:
        shader = dxbc2wgsl.translate(blob)
    except dxbc2wgsl.Error as error:
        return str(error)
    return shader.wgsl, shader.reflection, shader.warnings


def test_threads_get_what_one_thread_gets():
    blobs = sorted(seeds(), key=len)[::4]
    expected = [result(blob) for blob in blobs]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(result, blobs * 4)) == expected * 4
    finally:
        sys.setswitchinterval(interval)


def test_distinct_shaders_leave_nothing_behind():
    """The name and a dozen literals are new each time, so an unbounded cache would show."""
    first, second, third = (
        f"l({', '.join(hex(top << 24 | 0x212121) for top in range(start, start + 4))})"
        for start in (0x38, 0x3C, 0x40)
    )
    template = assemble(
        f"""vs_5_0
        dcl_input v0.xyzw : NAME____A
        dcl_output_siv o0.xyzw, position
        dcl_temps 1
        mad r0.xyzw, v0.xyzw, {first}, {second}
        mad o0.xyzw, r0.xyzw, {third}, l(0x44212121)
        ret"""
    )
    pool = list(operands._pool)

    def blocks_after(numbers):
        for number in numbers:
            blob = template.replace(b"!!!", number.to_bytes(3, "little"))
            dxbc2wgsl.translate(blob.replace(b"____", b"%04d" % number))
        assert len(operands._pool) == len(pool)
        for at, operand in enumerate(pool):  # it fills slowly, and its size is fixed
            operands._pool[at] = operand
        gc.collect()
        return sys.getallocatedblocks()

    settled = blocks_after(range(500))
    assert blocks_after(range(500, 1500)) - settled < 200
