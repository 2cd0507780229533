"""`dispatch` and `draw` through the JavaScript runtime, in Chromium or on Dawn.

The Python host still picks the options, uploads the arrays and reads the results. Its passes for
the shaders are thrown away, and the runtime is given a bundle and the resources instead.

    python -m tests.web.adapter chromium|dawn SCRIPT [ARGUMENT...]

runs a script with this in the place of `dxbc2wgsl.gpu`.
"""

import base64
import dataclasses
import json
import runpy
import sys
from pathlib import Path
from unittest import mock

import numpy as np

from dxbc2wgsl import EmbeddedShader, RunError, gpu
from dxbc2wgsl.driver.bundle.manifest import Manifest
from dxbc2wgsl.driver.linking import describe
from dxbc2wgsl.driver.units import Unit
from dxbc2wgsl.engines.programs import EmbeddedProgram
from dxbc2wgsl.gpu.device.child import Child, ChildDiedError
from dxbc2wgsl.gpu.device.work import BUFFER_STORAGE
from dxbc2wgsl.gpu.run import assembly, formats, staged
from dxbc2wgsl.gpu.run.drawing import vertex_key
from dxbc2wgsl.gpu.run.resources import as_array, as_rows, find, given_bindings, stage_of
from dxbc2wgsl.gpu.validate.pipelines import shaders_of
from dxbc2wgsl.options.keys import MIDDLE_STAGES, STAGES
from dxbc2wgsl.stages.pipeline import Passes
from dxbc2wgsl.webgpu.limits import FEATURES
from tests.support.browser import Browser

FILTERS = ("magFilter", "minFilter", "mipmapFilter")


def bundle_files(compiled, options):
    """What `build` would write for shaders that are already translated."""
    stages = [getattr(compiled, "stage", "vertex").replace("fragment", "pixel"), "pixel"]
    shaders = tuple((stage, EmbeddedShader(b"", "", 0)) for stage in dict.fromkeys(stages))
    plan = getattr(compiled, "plan", None)
    if plan:
        shaders += tuple((stage, shaders[0][1]) for stage in MIDDLE_STAGES)
    built = describe(compiled, plan and Passes(plan, compiled.compute), shaders, options, False)
    files = {f"modules/{each.label}.wgsl": each.wgsl for each in built.modules}
    manifest, program = Manifest(), EmbeddedProgram(name="case", stages={})
    manifest.add(Unit({}, {}, "case", program), manifest.code_of(built, list(files)))
    return files | {"bundle.json": manifest.encoded().decode()}


def value_of(binder, reflection, binding):
    key = find(binder._resources, stage_of(reflection), binding)
    given = binder._resources[key]
    if binding.kind == "constant-buffer":
        return {"$bytes": as_array(key, given).tobytes()}
    made = binder._resource(reflection, binding)
    if "sampler" in made:
        return dict.fromkeys(FILTERS, "nearest") | made["sampler"]
    if "view" in made:
        return {"$texture": made["view"]["texture"]}
    value = {"buffer": {"$buffer": made["buffer"]}}
    if binding.kind == "typed-buffer":
        value["elements"] = len(as_rows(key, given))
    elif binding.kind == "buffer-texture":
        value["extent"] = binder._mips(key, binding)[0].shape[2::-1]
    return value


def values_of(binder, compiled):
    values = {}
    for reflection in (shader.reflection for shader in shaders_of(compiled)):
        stage = stage_of(reflection)
        prefix = STAGES[stage.replace("fragment", "pixel")]
        # Of a register's bindings, the one that keeps most of a sampler's state comes last.
        bindings = [each for each in given_bindings(reflection) if each.register]
        rank = {"non-filtering": -1, "comparison": 1}
        bindings.sort(key=lambda each: rank.get(each.layout.get("sampler", {}).get("type"), 0))
        for binding in bindings:
            key = f"{prefix}:{binding.register}.space{binding.space}"
            key += ".counter" * (binding.kind == "counter")
            value = value_of(binder, reflection, binding)
            values[key] = value if binding.layer is None else [*values.get(key, []), value]
        for each in (value for value in reflection.host_values if value.kind == "class-instance"):
            words = binder._class_instance(stage, each.register, each.words)
            values[f"{prefix}:{each.register}"] = words + [0] * (each.words - len(words))
    return values


def plain_draw(step, vertex):
    semantics = {each.location: f"{each.semantic}{each.index}" for each in vertex.inputs}
    streams = [
        {
            "buffer": {"$buffer": step.vertex_buffer},
            "stride": layout["arrayStride"],
            "attributes": {
                semantics[each["shaderLocation"]]: {key: each[key] for key in ("format", "offset")}
                for each in layout["attributes"]
            },
        }
        for layout in step.pipeline["vertex"]["buffers"]
    ]
    return dict(zip(("count", "instances", "first", "firstInstance"), step.counts, strict=True)) | {
        "vertices": streams
    }


def planned_draw(plan, given, buffers, vertex):
    def upload(array):
        data = array.tobytes()
        return {"$buffer": plan.add_buffer("input", BUFFER_STORAGE, data + bytes(-len(data) % 4))}

    streams = []
    for attribute in vertex.inputs:
        key = vertex_key(given.vertices, attribute)
        rows = as_rows(key, given.vertices[key])
        format = given.vertex_formats.get(key) or formats.vertex_format(key, rows, attribute.type)
        stream = {"buffer": upload(rows), "stride": rows[0].nbytes, "attributes": {key: format}}
        step = given.instance_steps.get(key)
        streams.append(stream if step is None else stream | {"instanceStep": int(step)})
    first = "first" if given.indices is None else "baseVertex"
    draw = dict(zip(("count", "instances", first, "firstInstance"), given.counts, strict=True))
    draw |= {"vertices": streams, "topology": given.topology}
    if given.indices is not None:
        indices = assembly.as_indices(given.indices)
        draw["indices"] = {"buffer": upload(indices), "format": indices.dtype.name}
    if given.drawn is not None:
        draw["countFrom"] = {"buffer": upload(given.drawn)}
    draw["filled"] = {"$buffer": buffers["filled"]}
    draw["capture"] = {
        name: {"buffer": {"$buffer": buffers[name]}, "stride": 4 * np.shape(each["buffer"])[1]}
        for name, each in given.capture.items()
    }
    return draw


def attachments(step):
    """With the state that the Python host draws with."""
    pipeline = step.pipeline
    pass_ = {"colors": [{"texture": {"$texture": each["texture"]}} for each in step.colors]}
    targets = pipeline["fragment"]["targets"]
    state = {
        "primitive": {"cullMode": "none"},
        "targets": [{"blend": each["blend"]} if "blend" in each else {} for each in targets],
    }
    if step.depth:
        pass_["depth"] = {"texture": {"$texture": step.depth["texture"]}}
        state["depthStencil"] = {"depthCompare": pipeline["depthStencil"]["depthCompare"]}
    return pass_, state


class Runtime(Browser):
    page = Path(__file__).with_suffix(".html")

    def __init__(self):
        super().__init__("--allow-file-access-from-files")

    def _prepare(self, blobs, resources, options, *rest):
        self._compiled, binder, self._step = super()._prepare(blobs, resources, options, *rest)
        self._options, self._interpreter = options, None
        return self._compiled, binder, self._step

    def draw(self, *arguments, **keywords):
        def keep(interpreter, render):
            self._interpreter = interpreter
            for name in interpreter._plan["buffers"]:  # the runtime makes its own
                interpreter._work.buffers[interpreter._buffers[name]].size = 4
            interpreter._work.passes.append(self._step)

        with mock.patch.object(staged.Interpreter, "run", keep):
            return super().draw(*arguments, **keywords)

    def _results(self, binder, outputs, timeout):
        compiled, step, passes = self._compiled, self._step, binder.work.passes
        work = {"files": bundle_files(compiled, self._options)}
        work["values"] = values_of(binder, compiled)
        if "compute" in step.pipeline:
            work["groups"] = step.counts
        elif self._interpreter:
            given, vertex = self._interpreter._draw, compiled.compute["vertex"].reflection
            work["draw"] = planned_draw(binder.work, given, self._interpreter._buffers, vertex)
        else:
            work["draw"] = plain_draw(step, shaders_of(compiled)[0].reflection)
        if step.colors or step.depth:
            work["pass"], work["draw"]["state"] = attachments(step)
            if self._interpreter and all(viewports := [*given.viewports.values()]):
                work["pass"]["viewports"] = viewports
        # Finding the values may have added passes that fill textures.
        at = next(index for index, each in enumerate(passes) if each is step)
        fills = [each for each in passes[at + 1 :] if not self._reads_back(binder.work, each)]
        rest = [each for each in passes[at + 1 :] if self._reads_back(binder.work, each)]
        passes[at:] = [*fills, work, *rest]
        return super()._results(binder, binder.outputs | outputs, timeout)

    @staticmethod
    def _reads_back(plan, step):
        source = step.groups[0][0]["view"]["texture"]
        return plan.textures[source].descriptor["sampleCount"] > 1

    def execute(self, plan):
        text = json.dumps(dataclasses.asdict(plan), default=lambda b: base64.b64encode(b).decode())
        call = "([features, plan, seconds]) => executeInRuntime(features, plan, seconds)"
        try:
            reply = self._evaluate(call, [FEATURES, text, plan.timeout or 3600])
        except RunError:  # a shader that never ends stops only with its process
            self.close()
            self.__init__()
            raise
        if "error" in reply:
            raise RunError("device-error", f"the runtime refused the work:\n{reply['error']}")
        return [base64.b64decode(data) for data in reply["contents"]]


class DawnRuntime(Runtime):
    """On Node, and on whichever Vulkan driver VK_ICD_FILENAMES names."""

    def __init__(self):
        self._child = Child(lambda: ["node", str(Path(__file__).with_name("dawn.mjs"))])

    def close(self):
        self._child.stop()

    def _evaluate(self, function, argument=None):
        try:
            return json.loads(self._child.ask(json.dumps([function, argument]).encode(), 120))
        except ChildDiedError as error:
            raise RunError("device-lost", f"Dawn {error}") from None


if __name__ == "__main__":
    runtime = {"chromium": Runtime, "dawn": DawnRuntime}[sys.argv.pop(1)]()
    gpu.dispatch, gpu.draw = runtime.dispatch, runtime.draw
    del sys.argv[0]
    sys.path.insert(0, str(Path(sys.argv[0]).parent))
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    finally:
        runtime.close()
