import click
import pytest
from click.testing import CliRunner

from dxbc2wgsl import Options
from dxbc2wgsl_cli.help import GROUPS, MAIN, grouped
from dxbc2wgsl_cli.main import COMMANDS, commands

CONTEXT = click.Context(commands)
ALL = {name: commands.get_command(CONTEXT, name) for name in COMMANDS}


@pytest.mark.parametrize("name", COMMANDS)
def test_the_help_has_every_flag_and_leads_with_a_few(name):
    text = CliRunner().invoke(commands, [name, "--help"]).output
    flags = [each for each in ALL[name].params if isinstance(each, click.Option)]
    assert [each.name for each in flags if not (each.help and each.opts[-1] in text)] == []
    first_flags = next(part for part in text.split("\n\n") if "\n  -" in part)
    assert 0 < first_flags.count("\n  -") <= 8


def test_every_option_has_a_group_and_every_group_names_real_flags():
    leading = {each.name for each in grouped(ALL["translate"], CONTEXT)[MAIN]}
    assert leading.isdisjoint(Options.__dataclass_fields__)
    known = {each.name for command in ALL.values() for each in command.params}
    assert set(" ".join(GROUPS.values()).split()) <= known
