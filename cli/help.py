"""Sorts a command's flags under headings, for `--help` and for the manual."""

import click

MAIN = "Main flags"
# The flags that no group names are those that most people need, and are shown first.
GROUPS = {
    "Other stages": "hull domain geometry capture stream",
    "Draws": "attributes count instances topology layers",
    "Checks and reports": "validator strict baseline update_baseline json junit github",
    "The run": "config unity_version jobs cache timeout verbose quiet",
    "The target": "target features limits",
    "The code": "exact guards host_texture_sizes annotate entry_point",
    "Bindings": "binding_scheme shifts bindings",
    "Names": "names constant_layouts names_from",
    "Resources": """formats depth_textures unfilterable_textures constant_buffer_sizes array_sizes
        samplers class_instances""",
    "The pipeline": """dual_source_blending base_vertex base_instance sample_count attribute_types
        target_types depth_compare""",
    "Direct3D 9": "alpha_test fog half_pixel projected_textures texture_shapes",
}
KEYS = (
    "A KEY is a register (t0, t0.space1) or an HLSL name. To limit it to one stage, put vs:, hs:, "
    "ds:, gs:, ps: or cs: before it. A flag that takes a key can be repeated."
)


def grouped(command: click.Command, context: click.Context) -> dict[str, list[click.Option]]:
    flags = {
        each.name: each for each in command.get_params(context) if isinstance(each, click.Option)
    }
    groups = {
        title: [flags.pop(name) for name in names.split() if name in flags]
        for title, names in GROUPS.items()
    }
    return {MAIN: [*flags.values()]} | {title: each for title, each in groups.items() if each}


def write_flags(command: click.Command, context: click.Context, out: click.HelpFormatter) -> None:
    for title, flags in grouped(command, context).items():
        with out.section(title):
            out.write_dl([row for flag in flags if (row := flag.get_help_record(context))])
    out.write_paragraph()
    out.write_text(KEYS)
