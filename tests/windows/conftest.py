"""What only Windows does. Elsewhere, `python tests/run.py --windows` runs these under Wine."""

from tests.cli.conftest import cli, dawn_is_found, in_scratch_folder  # noqa: F401
