"""The runtime works out for a manifest of the first release what `build` now writes into one."""

import json

import pytest

import dxbc2wgsl
from tests.support.engines import samples
from tests.support.fixtures import FOLDER

ADDED = "keys prefix defaultColor scalar rows columns rowStride columnStride".split()


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    game = tmp_path_factory.mktemp("game")
    for name, data in samples.FILES.items():
        (game / name).write_bytes(data)
    inputs = [game, FOLDER / "hosts", FOLDER / "runtime", FOLDER.parent / "examples/web/hlsl"]
    options = dxbc2wgsl.Options(limits={"maxStorageBuffersPerShaderStage": 3})
    report = dxbc2wgsl.build(inputs, tmp_path_factory.mktemp("bundle"), options, workers=1)
    return report.manifest.parent


def answers(manifest, stage):
    def shapes(members):
        return [
            [each["scalar"], shapes(each["members"])]
            + [each["rows"], each["columns"], each["columnStride"]] * bool(each["scalar"])
            + [each["rowStride"]] * (each["rows"] > 1)
            for each in members
        ]

    interface = manifest["interfaces"][stage["interface"]]
    yield [sorted(each.get("keys", [])) for each in interface["hostValues"]]
    for binding in (manifest["bindings"][at] for at in stage["bindings"]):
        for each in binding["parts"] or [binding]:
            if each["register"] and each["kind"] not in ("table", "groupshared"):
                yield interface["prefix"], sorted(each["keys"]), each.get("defaultColor")
                yield shapes(each["members"] if each["kind"] == "constant-buffer" else [])


def test_it_comes_to_the_same_answers(run, bundle):
    built = json.loads((bundle / "bundle.json").read_bytes())
    derived = run(f"""
        const {{ addAnswers }} = await import(`${{folder}}/runtime/firstrelease.js`);
        const text = await (await fetch(`${{folder}}/bundle.json`)).text();
        const manifest = JSON.parse(text, (key, it) => {ADDED}.includes(key) ? undefined : it);
        for (const program of Object.values(manifest.programs)) addAnswers(manifest, program);
        return manifest;""")
    assert len(built["programs"]) > 30
    for name, program in built["programs"].items():
        for kind in ("stages", "compute"):
            for key, stage in program.get(kind, {}).items():
                theirs = derived["programs"][name][kind][key]
                assert [*answers(derived, theirs)] == [*answers(built, stage)], name
