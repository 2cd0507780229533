"""Tests of the Python host, run again with the runtime in its place."""

# ruff: noqa: F401 - pytest collects what is imported
import pytest

from tests.execution.small_devices.test_bindings import (
    test_each_part_of_a_shared_buffer_has_its_own_bounds,
    test_storage_textures_past_the_limit_are_buffers,
)
from tests.execution.small_devices.test_groups import (
    test_each_group_has_its_own_part_of_the_storage_buffer,
)
from tests.execution.small_devices.test_wgsl_limits import test_a_long_table_stays_within_the_limits
from tests.execution.stages.test_generated_values import (
    test_vertex_and_instance_ids_exclude_the_bases,
)
from tests.execution.stages.test_hidden_pixels import test_depth_is_rounded_to_the_buffers_format


@pytest.fixture
def backend(runtime):
    return runtime
