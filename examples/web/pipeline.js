// Builds a render pipeline from what `dxbc2wgsl link` wrote. Nothing here knows the shaders:
// resources, constants and attributes are all found by their HLSL names in the reflection.

async function fetched(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: ${response.status}. Has dxbc2wgsl link been run?`);
  return response;
}

export async function loadPair(stem) {
  const load = async (stage) => ({
    code: await (await fetched(`${stem}.${stage}.wgsl`)).text(),
    reflection: await (await fetched(`${stem}.${stage}.reflect.json`)).json(),
  });
  const [vertex, fragment] = await Promise.all([load("vertex"), load("fragment")]);
  const bindings = [...vertex.reflection.bindings, ...fragment.reflection.bindings];
  return { vertex, fragment, bindings };
}

export async function requestDevice({ vertex, fragment }) {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error("This browser has no WebGPU.");
  const requiredFeatures = [...vertex.reflection.features, ...fragment.reflection.features];
  const requiredLimits = { ...vertex.reflection.limits };
  for (const [name, value] of Object.entries(fragment.reflection.limits)) {
    requiredLimits[name] = Math.max(value, requiredLimits[name] ?? 0);
  }
  return adapter.requestDevice({ requiredFeatures, requiredLimits });
}

function byGroup(bindings, entryFor) {
  const count = Math.max(-1, ...bindings.map(({ group }) => group)) + 1;
  return Array.from({ length: count }, (_, index) =>
    bindings.filter(({ group }) => group === index).map(entryFor),
  );
}

function named(table, name) {
  if (!(name in table)) throw new Error(`The shaders need ${name}.`);
  return table[name];
}

// `attributes` maps a semantic, such as TEXCOORD0, to a vertex format and a buffer of its own.
export async function createPipeline(device, pair, attributes, format, rest) {
  const inputs = pair.vertex.reflection.inputs;
  const streams = inputs.map(({ semantic, index }) => named(attributes, semantic + index));
  const buffers = streams.map(({ format, stride }, slot) => ({
    arrayStride: stride,
    attributes: [{ format, offset: 0, shaderLocation: inputs[slot].location }],
  }));
  const stage = ({ code, reflection }) => ({
    module: device.createShaderModule({ code }),
    entryPoint: reflection.entryPoint,
  });
  const bindGroupLayouts = byGroup(pair.bindings, ({ layout }) => layout).map((entries) =>
    device.createBindGroupLayout({ entries }),
  );
  const pipeline = await device.createRenderPipelineAsync({
    layout: device.createPipelineLayout({ bindGroupLayouts }),
    vertex: { ...stage(pair.vertex), buffers },
    fragment: { ...stage(pair.fragment), targets: [{ format }] },
    ...rest,
  });
  return { pipeline, vertexBuffers: streams.map(({ buffer }) => buffer) };
}

// `resources` maps the names of textures and samplers. Constant buffers are made here, and
// `setConstants({ name: typedArray })` writes their variables.
export function createBindGroups(device, pair, pipeline, resources) {
  const variables = {};
  const entryFor = ({ binding, kind, name, size, members }) => {
    if (kind !== "constant-buffer") return { binding, resource: named(resources, name) };
    const end = Math.max(size, ...members.map((member) => member.offset + member.size));
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
    const buffer = device.createBuffer({ label: name, size: end, usage });
    for (const { name, offset } of members) variables[name] = { buffer, offset };
    return { binding, resource: { buffer } };
  };
  const bindGroups = byGroup(pair.bindings, entryFor).map((entries, index) =>
    device.createBindGroup({ layout: pipeline.getBindGroupLayout(index), entries }),
  );
  const setConstants = (values) => {
    for (const [name, data] of Object.entries(values)) {
      if (!(name in variables)) throw new Error(`The shaders have no constant ${name}.`);
      device.queue.writeBuffer(variables[name].buffer, variables[name].offset, data);
    }
  };
  return { bindGroups, setConstants };
}
