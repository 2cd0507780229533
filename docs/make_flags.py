"""Writes the lists of flags in cli.md and options.md: `python docs/make_flags.py`.

A list stands between `<!-- flags: NAME -->` and `<!-- end -->`. NAME is a command, which stands for
its main flags, or the title of a group in cli/help.py.
"""

import re
from collections import defaultdict
from pathlib import Path

import click

from dxbc2wgsl import Options
from dxbc2wgsl_cli.help import GROUPS, MAIN, grouped
from dxbc2wgsl_cli.main import COMMANDS, commands

PAGES = [Path(__file__).with_name(name) for name in ("cli.md", "options.md")]
LIST = re.compile(r"(<!-- flags: (.+) -->\n)(?s:.*?)(<!-- end -->)")
CONTEXT = click.Context(commands)
FLAGS = {name: grouped(commands.get_command(CONTEXT, name), CONTEXT) for name in COMMANDS}


def item(flag: click.Option) -> str:
    spelling = ", ".join(flag.opts + flag.secondary_opts)
    spelling += "" if flag.is_flag else f" {flag.make_metavar(CONTEXT)}"
    if flag.name in Options.__dataclass_fields__:
        return f"- **`{flag.name}`** (`{spelling}`): {flag.help}\n"
    return f"- `{spelling}`: {flag.help}\n"


def flags_of(name: str) -> str:
    if name in COMMANDS:
        return "".join(item(flag) for flag in FLAGS[name][MAIN] if "--help" not in flag.opts)
    takers = defaultdict(list)
    for command, groups in FLAGS.items():
        for flag in groups.get(name, []):
            takers[item(flag)].append(f"`{command}`")
    if set(GROUPS[name].split()) <= set(Options.__dataclass_fields__):
        return "".join(takers)
    by_commands: dict[str, str] = defaultdict(str)
    for text, names in takers.items():
        by_commands[" and ".join(", ".join(names).rsplit(", ", 1))] += text
    return "\n".join(f"For {names}:\n\n{texts}" for names, texts in by_commands.items())


def filled(page: Path) -> str:
    return LIST.sub(lambda at: f"{at[1]}\n{flags_of(at[2])}\n{at[3]}", page.read_text("utf-8"))


if __name__ == "__main__":
    for each in PAGES:
        each.write_text(filled(each), "utf-8", newline="\n")
