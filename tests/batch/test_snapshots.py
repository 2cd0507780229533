"""A job is what it was when the caller handed it over."""

import pytest

from dxbc2wgsl import Options, translate, translate_many
from tests.support.command import TINT, storing


def albedo_bindings(shaders):
    return [b.binding for each in shaders for b in each.reflection.bindings if b.name == "albedo"]


@pytest.mark.parametrize("reuses_options", [False, True])
def test_a_table_that_is_reused_between_jobs(reuses_options):
    def jobs():
        options = Options()
        for number in range(3):
            options.bindings["albedo"] = (2, number)
            yield TINT, options if reuses_options else Options(bindings=options.bindings)

    assert albedo_bindings(translate_many(jobs(), workers=1)) == [0, 1, 2]


def test_options_that_change_before_the_first_result_is_asked_for():
    options = Options(bindings={"albedo": (2, 5)})
    results = translate_many([TINT], options, workers=1)
    options.bindings.clear()
    assert albedo_bindings(results) == [5]


@pytest.mark.parametrize("form", [lambda buffer: buffer, memoryview])
def test_a_buffer_that_is_refilled_between_jobs(form):
    blobs = [storing(number) for number in (1000, 1001, 1002)]

    def refilled():
        buffer = bytearray(len(blobs[0]))
        for blob in blobs:
            buffer[:] = blob
            yield form(buffer)

    results = translate_many(refilled(), workers=1)
    assert [each.wgsl for each in results] == [translate(blob).wgsl for blob in blobs]
