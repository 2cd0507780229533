#include "host.h"

#include <stdio.h>

static WGPUInstance instance;
static WGPUDevice device;
static WGPUQueue queue;
static WGPUCommandEncoder encoder;

_Noreturn void fail(const char *what, const char *name) {
    fprintf(stderr, "%s %s\n", what, name);
    _Exit(1);
}

/* The device */

static _Noreturn void fail_with(const char *what, WGPUStringView message) {
    fprintf(stderr, "%s: %.*s\n", what, (int)message.length, message.data);
    _Exit(1);
}

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter, WGPUStringView message, void *result, void *unused) {
    (void)unused;
    if (status != WGPURequestAdapterStatus_Success) fail_with("There is no adapter", message);
    *(WGPUAdapter *)result = adapter;
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice made, WGPUStringView message, void *first, void *second) {
    (void)first, (void)second;
    if (status != WGPURequestDeviceStatus_Success) fail_with("There is no device", message);
    device = made;
}

static void on_error(const WGPUDevice *on, WGPUErrorType type, WGPUStringView message, void *first, void *second) {
    (void)on, (void)type, (void)first, (void)second;
    fail_with("WebGPU refused the work", message);
}

static void on_mapped(WGPUMapAsyncStatus status, WGPUStringView message, void *is_mapped, void *unused) {
    (void)unused;
    if (status != WGPUMapAsyncStatus_Success) fail_with("A buffer cannot be read", message);
    *(bool *)is_mapped = true;
}

void host_open(const D2WNeeds *needs) {
    const WGPUCallbackMode mode = WGPUCallbackMode_AllowProcessEvents;
    WGPUAdapter adapter = NULL;
    instance = wgpuCreateInstance(NULL);
    wgpuInstanceRequestAdapter(instance, NULL, (WGPURequestAdapterCallbackInfo){.mode = mode, .callback = on_adapter, .userdata1 = &adapter});
    while (!adapter) wgpuInstanceProcessEvents(instance);

    WGPULimits limits = WGPU_LIMITS_INIT;
    d2w_raise_limits(&limits, needs);
    WGPUDeviceDescriptor descriptor = {
        .requiredFeatures = needs->features, .requiredFeatureCount = needs->feature_count,
        .requiredLimits = &limits, .uncapturedErrorCallbackInfo.callback = on_error,
    };
    wgpuAdapterRequestDevice(adapter, &descriptor, (WGPURequestDeviceCallbackInfo){.mode = mode, .callback = on_device});
    while (!device) wgpuInstanceProcessEvents(instance);
    wgpuAdapterRelease(adapter);
    queue = wgpuDeviceGetQueue(device);
    encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
}

/* Resources */

WGPUBuffer host_buffer(const void *data, size_t size) {
    WGPUBufferUsage usage = WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst | WGPUBufferUsage_Index | WGPUBufferUsage_Vertex |
                            WGPUBufferUsage_Uniform | WGPUBufferUsage_Storage | WGPUBufferUsage_Indirect;
    size_t words = size ? (size + 3) / 4 : 1;
    WGPUBuffer buffer = wgpuDeviceCreateBuffer(device, &(WGPUBufferDescriptor){.usage = usage, .size = 4 * words, .mappedAtCreation = data != NULL});
    if (data) {
        memcpy(wgpuBufferGetMappedRange(buffer, 0, 4 * words), data, size);
        wgpuBufferUnmap(buffer);
    }
    return buffer;
}

WGPUTexture host_texture(WGPUTextureFormat format, uint32_t width, uint32_t height, WGPUTextureUsage usage) {
    return wgpuDeviceCreateTexture(device, &(WGPUTextureDescriptor){
        .usage = usage | WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopySrc, .dimension = WGPUTextureDimension_2D,
        .size = {width, height, 1}, .format = format, .mipLevelCount = 1, .sampleCount = 1,
    });
}

D2WResource host_view(const char *key, WGPUTexture texture) {
    return (D2WResource){key, .view = wgpuTextureCreateView(texture, NULL), .extent = {wgpuTextureGetWidth(texture), wgpuTextureGetHeight(texture), 1}};
}

D2WResource host_sampler(const char *key, WGPUSamplerDescriptor descriptor) {
    return (D2WResource){key, .sampler = wgpuDeviceCreateSampler(device, &descriptor)};
}

/* One texel of zeros, or of the engine's default colour, for a texture that is not given. */
static WGPUTextureView stand_in(const D2WBinding *binding) {
    const D2WLayout *layout = binding->layout;
    WGPUTextureViewDimension dimension = layout->view_dimension;
    uint32_t layers = dimension == WGPUTextureViewDimension_Cube || dimension == WGPUTextureViewDimension_CubeArray ? 6 : 1;
    WGPUTextureFormat format = layout->access ? layout->format
                               : layout->sample_type == WGPUTextureSampleType_Depth ? WGPUTextureFormat_Depth16Unorm
                               : layout->sample_type == WGPUTextureSampleType_Uint ? WGPUTextureFormat_RGBA8Uint
                               : layout->sample_type == WGPUTextureSampleType_Sint ? WGPUTextureFormat_RGBA8Sint
                               : WGPUTextureFormat_RGBA8Unorm;
    WGPUTextureDescriptor descriptor = {
        .usage = (layout->access ? WGPUTextureUsage_StorageBinding : WGPUTextureUsage_TextureBinding) |
                 (layout->is_multisampled ? WGPUTextureUsage_RenderAttachment : WGPUTextureUsage_CopyDst),
        .dimension = dimension == WGPUTextureViewDimension_3D ? WGPUTextureDimension_3D : WGPUTextureDimension_2D,
        .size = {1, 1, layers}, .format = format, .mipLevelCount = 1, .sampleCount = layout->is_multisampled ? 4 : 1,
    };
    WGPUTexture texture = wgpuDeviceCreateTexture(device, &descriptor);
    if (binding->default_color && format == WGPUTextureFormat_RGBA8Unorm && !layout->is_multisampled) {
        uint8_t texels[4 * 6];
        for (size_t at = 0; at < sizeof texels; at++) texels[at] = (uint8_t)(255 * binding->default_color[at % 4] + 0.5f);
        WGPUTexelCopyBufferLayout rows = {.bytesPerRow = 4, .rowsPerImage = 1};
        wgpuQueueWriteTexture(queue, &(WGPUTexelCopyTextureInfo){.texture = texture}, texels, 4 * layers, &rows, &descriptor.size);
    }
    WGPUTextureViewDescriptor described = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
    described.dimension = dimension;
    WGPUTextureView view = wgpuTextureCreateView(texture, &described);
    wgpuTextureRelease(texture);
    return view;
}

/* Bindings */

/* All that the bindings of one dispatch or draw are filled from. */
typedef struct Call {
    const Prepared *prepared;
    D2WResources resources;
    D2WDraw draw;
    uint64_t groups;
    D2WRun *run; /* the rest is for a plan */
    const D2WStep *step;
    WGPUBuffer buffers[D2W_STEP_VALUES];
} Call;

/* For a binding that the caller gives nothing for. */
static WGPUBuffer own_buffer(const Call *call, const D2WStage *stage, const D2WBinding *binding) {
    if (binding->kind == D2W_TABLE) return host_buffer(binding->data, 4 * binding->data_count);
    if (binding->kind == D2W_GROUPSHARED) return host_buffer(NULL, call->groups * binding->stride);
    if (binding->kind == D2W_SHARED_BUFFER) {
        WGPUBuffer shared = host_buffer(NULL, d2w_part_offset(binding, binding->part_count, call->resources));
        for (size_t at = 0; at < binding->part_count; at++) {
            const D2WBinding *part = &binding->parts[at];
            const D2WResource *given = d2w_find_resource(part, call->resources);
            WGPUBuffer from = given ? given->buffer : own_buffer(call, stage, part);
            uint64_t size = given ? (d2w_resource_size(given) + 3) / 4 * 4 : part->size;
            wgpuCommandEncoderCopyBufferToBuffer(encoder, from, given ? given->offset : 0, shared, d2w_part_offset(binding, at, call->resources), size);
            if (!given) wgpuBufferRelease(from);
        }
        return shared;
    }
    size_t size = binding->full_size ? binding->full_size : binding->size;
    uint32_t *words = calloc(size + 4, 1);
    if (!words) fail("There is no memory for", binding->wgsl_name);
    if (binding->kind == D2W_CONSTANT_BUFFER) d2w_fill_constants(binding, words);
    if (binding->kind == D2W_PLAN) d2w_fill_step_values(call->run, call->step, words);
    if (binding->kind == D2W_HOST_VALUES && !d2w_fill_host_values(stage, &call->draw, call->resources, words))
        fail("A class instance or a texture's extent is missing for", call->prepared->program->name);
    WGPUBuffer buffer = host_buffer(words, size);
    free(words);
    return buffer;
}

/* The entry holds a reference to what it binds. */
static WGPUBindGroupEntry entry_of(const Call *call, const D2WStage *stage, const D2WBinding *binding) {
    WGPUBindGroupEntry entry = {.binding = binding->binding, .size = WGPU_WHOLE_SIZE};
    const D2WResource *given = d2w_find_resource(binding, call->resources);
    D2WPlanBuffer planned = binding->kind == D2W_PLAN ? d2w_step_buffer(call->step, binding) : D2W_STEP_VALUES;
    if (binding->kind == D2W_SAMPLER) {
        if (given) wgpuSamplerAddRef(entry.sampler = given->sampler);
        else entry.sampler = host_sampler("", d2w_sampler_descriptor(binding)).sampler;
    } else if (!binding->layout->buffer_type) {
        if (given) wgpuTextureViewAddRef(entry.textureView = given->view);
        else entry.textureView = stand_in(binding);
    } else if (given) {
        wgpuBufferAddRef(entry.buffer = given->buffer);
        entry.offset = given->offset, entry.size = d2w_resource_size(given);
    } else if (planned != D2W_STEP_VALUES) {
        wgpuBufferAddRef(entry.buffer = call->buffers[planned]);
    } else {
        entry.buffer = own_buffer(call, stage, binding);
    }
    return entry;
}

static void make_groups(const Call *call, size_t index, WGPUBindGroup groups[4]) {
    const D2WPipeline *pipeline = &call->prepared->program->pipelines[index];
    for (uint32_t group = 0; group < pipeline->group_count; group++) {
        WGPUBindGroupEntry entries[256];
        size_t count = 0;
        for (const D2WStage *stage = pipeline->stages; stage < pipeline->stages + pipeline->stage_count; stage++)
            for (size_t at = 0; at < stage->binding_count; at++) {
                bool is_wanted = stage->bindings[at].group == group;
                for (size_t made = 0; made < count; made++) /* two stages may share a binding */
                    is_wanted &= entries[made].binding != stage->bindings[at].binding;
                if (is_wanted) entries[count++] = entry_of(call, stage, &stage->bindings[at]);
            }
        WGPUBindGroupLayout layout = call->prepared->pipelines[index].groups[group];
        groups[group] = wgpuDeviceCreateBindGroup(device, &(WGPUBindGroupDescriptor){.layout = layout, .entries = entries, .entryCount = count});
        while (count--) {
            if (entries[count].buffer) wgpuBufferRelease(entries[count].buffer);
            if (entries[count].sampler) wgpuSamplerRelease(entries[count].sampler);
            if (entries[count].textureView) wgpuTextureViewRelease(entries[count].textureView);
        }
    }
}

/* Pipelines */

static const Element *element_for(const Mesh *mesh, const D2WInput *input) {
    const Element *alias = NULL;
    for (const Element *each = mesh->elements; each->semantic; each++) {
        if (!d2w_find_vertex_format(each->format)) fail("There is no vertex format", each->format);
        if (each->index == input->index && d2w_is_semantic(input->semantic, each->semantic)) return each;
        if (input->alias && each->index == input->alias_index && d2w_is_semantic(input->alias, each->semantic)) alias = each;
    }
    if (!alias) fail("The mesh has no", input->semantic);
    return alias;
}

static void start_plan(D2WRun *run, const Prepared *prepared, const D2WDraw *draw) {
    if (!d2w_start_plan(run, prepared->program->plan, prepared->mesh.topology, draw)) fail("The program cannot draw a", prepared->mesh.topology);
}

static WGPUPrimitiveTopology topology_of(const Prepared *prepared) {
    if (prepared->program->plan) {
        D2WRun run;
        D2WDraw draw = d2w_draw(1);
        start_plan(&run, prepared, &draw);
        return d2w_drawn_topology(&run);
    }
    if (strcmp(prepared->mesh.topology, "point-list") == 0) return WGPUPrimitiveTopology_PointList;
    if (strcmp(prepared->mesh.topology, "line-list") == 0) return WGPUPrimitiveTopology_LineList;
    if (strcmp(prepared->mesh.topology, "triangle-list") != 0) fail("This host draws only lists, and not a", prepared->mesh.topology);
    return WGPUPrimitiveTopology_TriangleList;
}

static WGPURenderPipeline render_pipeline(const Prepared *prepared, WGPUPipelineLayout layout, const WGPUShaderModule *modules) {
    const D2WProgram *program = prepared->program;
    const D2WPipeline *own = program->pipelines;
    const D2WState *state = &prepared->state;
    WGPUVertexAttribute attributes[32];
    size_t count = program->plan ? 0 : program->input_count; /* a plan fetches them itself */
    for (size_t at = 0; at < count; at++) {
        const Element *element = element_for(&prepared->mesh, &program->inputs[at]);
        WGPUVertexFormat format = d2w_find_vertex_format(element->format)->format;
        attributes[at] = (WGPUVertexAttribute){.format = format, .offset = element->offset, .shaderLocation = program->inputs[at].location};
    }
    WGPUVertexBufferLayout vertices = {.stepMode = WGPUVertexStepMode_Vertex, .arrayStride = prepared->mesh.stride, .attributes = attributes, .attributeCount = count};

    Targets targets = prepared->targets;
    WGPUPrimitiveTopology topology = topology_of(prepared);
    WGPUColorTargetState color = d2w_color_target_state(state, 0, targets.color ? wgpuTextureGetFormat(targets.color) : 0);
    WGPUDepthStencilState depth = d2w_depth_stencil_state(state, topology, targets.depth ? wgpuTextureGetFormat(targets.depth) : 0);
    size_t last = own->stage_count - 1;
    WGPUFragmentState fragment = {.module = modules[last], .entryPoint = d2w_string(own->stages[last].entry_point), .targets = &color, .targetCount = targets.color != NULL};
    return wgpuDeviceCreateRenderPipeline(device, &(WGPURenderPipelineDescriptor){
        .label = d2w_string(program->name), .layout = layout,
        .vertex = {.module = modules[0], .entryPoint = d2w_string(own->stages[0].entry_point), .buffers = &vertices, .bufferCount = count > 0},
        .primitive = d2w_primitive_state(state, topology), .multisample = d2w_multisample_state(state, 1),
        .depthStencil = targets.depth ? &depth : NULL, .fragment = last ? &fragment : NULL,
    });
}

Prepared host_prepare(const D2WProgram *program, const D2WState *state, Mesh mesh, Targets targets) {
    Prepared prepared = {program, .mesh = mesh, .targets = targets};
    if (program->state) prepared.state = state ? *state : *program->state;
    if (!mesh.topology) prepared.mesh.topology = "triangle-list";
    for (size_t index = 0; index < program->pipeline_count; index++) {
        const D2WPipeline *from = &program->pipelines[index];
        Pipeline *to = &prepared.pipelines[index];
        WGPUShaderModule modules[2] = {NULL, NULL};
        for (size_t at = 0; at < from->stage_count; at++) modules[at] = d2w_create_module(device, from->stages[at].module);
        for (size_t at = 0; at < from->group_count; at++) to->groups[at] = d2w_create_bind_group_layout(device, &from->groups[at]);
        WGPUPipelineLayout layout = wgpuDeviceCreatePipelineLayout(device, &(WGPUPipelineLayoutDescriptor){.bindGroupLayouts = to->groups, .bindGroupLayoutCount = from->group_count});
        if (from->stages[0].stage == WGPUShaderStage_Compute) {
            WGPUComputeState compute = {.module = modules[0], .entryPoint = d2w_string(from->stages[0].entry_point)};
            to->compute = wgpuDeviceCreateComputePipeline(device, &(WGPUComputePipelineDescriptor){.layout = layout, .compute = compute});
        } else if (targets.color || targets.depth) {
            to->render = render_pipeline(&prepared, layout, modules);
        }
        wgpuPipelineLayoutRelease(layout);
        for (size_t at = 0; at < from->stage_count; at++) wgpuShaderModuleRelease(modules[at]);
    }
    return prepared;
}

/* Passes */

static WGPURenderPassEncoder begin_render(Targets targets, WGPULoadOp load, WGPUColor color, float depth) {
    WGPURenderPassColorAttachment colors = {.depthSlice = WGPU_DEPTH_SLICE_UNDEFINED, .loadOp = load, .storeOp = WGPUStoreOp_Store, .clearValue = color};
    WGPURenderPassDepthStencilAttachment depths = {.depthLoadOp = load, .depthStoreOp = WGPUStoreOp_Store, .depthClearValue = depth};
    if (targets.color) colors.view = wgpuTextureCreateView(targets.color, NULL);
    if (targets.depth) depths.view = wgpuTextureCreateView(targets.depth, NULL);
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(encoder, &(WGPURenderPassDescriptor){
        .colorAttachments = &colors, .colorAttachmentCount = targets.color != NULL, .depthStencilAttachment = targets.depth ? &depths : NULL,
    });
    if (targets.color) wgpuTextureViewRelease(colors.view);
    if (targets.depth) wgpuTextureViewRelease(depths.view);
    return pass;
}

void host_clear(Targets targets, WGPUColor color, float depth) {
    WGPURenderPassEncoder pass = begin_render(targets, WGPULoadOp_Clear, color, depth);
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
}

static void dispatch(Call *call, size_t index, uint32_t x, uint32_t y, uint32_t z) {
    WGPUBindGroup groups[4];
    call->groups = (uint64_t)x * y * z;
    make_groups(call, index, groups);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetPipeline(pass, call->prepared->pipelines[index].compute);
    for (uint32_t at = 0; at < call->prepared->program->pipelines[index].group_count; at++) {
        wgpuComputePassEncoderSetBindGroup(pass, at, groups[at], 0, NULL);
        wgpuBindGroupRelease(groups[at]);
    }
    wgpuComputePassEncoderDispatchWorkgroups(pass, x, y, z);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
}

static void render(const Call *call) {
    const Prepared *prepared = call->prepared;
    const Mesh *mesh = &prepared->mesh;
    const D2WDraw *draw = &call->draw;
    const float *blend = prepared->state.blend_constant;
    WGPUBindGroup groups[4];
    make_groups(call, 0, groups);
    WGPURenderPassEncoder pass = begin_render(prepared->targets, WGPULoadOp_Load, (WGPUColor){0}, 0);
    wgpuRenderPassEncoderSetPipeline(pass, prepared->pipelines[0].render);
    wgpuRenderPassEncoderSetBlendConstant(pass, &(WGPUColor){blend[0], blend[1], blend[2], blend[3]});
    wgpuRenderPassEncoderSetStencilReference(pass, prepared->state.stencil_reference);
    for (uint32_t at = 0; at < prepared->program->pipelines[0].group_count; at++) {
        wgpuRenderPassEncoderSetBindGroup(pass, at, groups[at], 0, NULL);
        wgpuBindGroupRelease(groups[at]);
    }
    if (!call->step && mesh->vertices) wgpuRenderPassEncoderSetVertexBuffer(pass, 0, mesh->vertices, 0, WGPU_WHOLE_SIZE);
    if (call->step && call->step->kind == D2W_DRAW_INDEXED) {
        wgpuRenderPassEncoderSetIndexBuffer(pass, call->buffers[D2W_LISTS], WGPUIndexFormat_Uint32, 0, WGPU_WHOLE_SIZE);
        wgpuRenderPassEncoderDrawIndexedIndirect(pass, call->buffers[D2W_ARGUMENTS], 0);
    } else if (call->step) {
        wgpuRenderPassEncoderDrawIndirect(pass, call->buffers[D2W_ARGUMENTS], 0);
    } else if (mesh->indices) {
        wgpuRenderPassEncoderSetIndexBuffer(pass, mesh->indices, WGPUIndexFormat_Uint16, 0, WGPU_WHOLE_SIZE);
        wgpuRenderPassEncoderDrawIndexed(pass, (uint32_t)draw->count, (uint32_t)draw->instances, (uint32_t)draw->first_index, (int32_t)draw->base_vertex, (uint32_t)draw->base_instance);
    } else {
        wgpuRenderPassEncoderDraw(pass, (uint32_t)draw->count, (uint32_t)draw->instances, (uint32_t)draw->base_vertex, (uint32_t)draw->base_instance);
    }
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
}

/* Runs a geometry shader, tessellation or stream output, as docs/stages.md describes. */
static void follow_plan(Call *call) {
    const D2WProgram *program = call->prepared->program;
    const Mesh *mesh = &call->prepared->mesh;
    D2WAttributes table;
    d2w_clear_attributes(&table, program);
    for (size_t at = 0; at < program->input_count; at++) {
        const Element *element = element_for(mesh, &program->inputs[at]);
        uint32_t vertices = (uint32_t)(wgpuBufferGetSize(mesh->vertices) / mesh->stride);
        d2w_set_attribute(&table, &program->inputs[at], d2w_find_vertex_format(element->format), element->offset, mesh->stride, vertices, 0);
    }
    if (mesh->indices) call->draw.index_bytes = 2, call->draw.index_count = (int64_t)wgpuBufferGetSize(mesh->indices) / 2;

    WGPUBuffer given[D2W_STEP_VALUES] = {[D2W_VERTICES] = mesh->vertices, [D2W_INDICES] = mesh->indices};
    for (size_t at = 0; at < call->resources.count; at++)
        for (int slot = 0; slot < 4; slot++) { /* stream output goes to the keys "so0" to "so3" */
            const D2WResource *each = &call->resources.items[at];
            if (!program->plan->so_words[slot] || strcmp(each->key, (char[]){'s', 'o', (char)('0' + slot), 0}) != 0) continue;
            given[D2W_SO0 + slot] = each->buffer;
            call->draw.so_rows[slot] = (int64_t)wgpuBufferGetSize(each->buffer) / 4 / program->plan->so_words[slot];
        }

    D2WRun run;
    start_plan(call->run = &run, call->prepared, &call->draw);
    for (D2WPlanBuffer each = 0; each < D2W_STEP_VALUES; each++) {
        if (given[each]) wgpuBufferAddRef(call->buffers[each] = given[each]);
        else if (each == D2W_ATTRIBUTES) call->buffers[each] = host_buffer(&table, sizeof table);
        else call->buffers[each] = host_buffer(NULL, each <= D2W_ARGUMENTS ? d2w_plan_buffer_size(&run, each) : 16);
    }
    while ((call->step = d2w_next_step(&run))) {
        call->draw = run.draw;
        if (call->step->kind == D2W_DISPATCH) dispatch(call, call->step->pipeline, d2w_step_workgroups(&run, call->step), 1, 1);
        else if (call->prepared->pipelines[0].render) render(call);
    }
    for (D2WPlanBuffer each = 0; each < D2W_STEP_VALUES; each++) wgpuBufferRelease(call->buffers[each]);
}

void host_dispatch(const Prepared *prepared, D2WResources resources, uint32_t x, uint32_t y, uint32_t z) {
    dispatch(&(Call){prepared, resources, .draw = d2w_draw(0)}, 0, x, y, z);
}

void host_draw(const Prepared *prepared, D2WResources resources, D2WDraw draw) {
    Call call = {prepared, resources, .draw = draw};
    if (prepared->program->plan) follow_plan(&call);
    else render(&call);
}

/* Reading back */

static WGPUBuffer readable(uint64_t size) {
    return wgpuDeviceCreateBuffer(device, &(WGPUBufferDescriptor){.usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, .size = size});
}

static void read_rows(WGPUBuffer copy, void *bytes, size_t rows, size_t row_bytes, size_t pitch) {
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuQueueSubmit(queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
    encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
    bool is_mapped = false;
    WGPUBufferMapCallbackInfo callback = {.mode = WGPUCallbackMode_AllowProcessEvents, .callback = on_mapped, .userdata1 = &is_mapped};
    wgpuBufferMapAsync(copy, WGPUMapMode_Read, 0, rows * pitch, callback);
    while (!is_mapped) wgpuInstanceProcessEvents(instance);
    const char *mapped = wgpuBufferGetConstMappedRange(copy, 0, rows * pitch);
    for (size_t row = 0; row < rows; row++) memcpy((char *)bytes + row * row_bytes, mapped + row * pitch, row_bytes);
    wgpuBufferRelease(copy);
}

void host_read_buffer(WGPUBuffer buffer, void *bytes) {
    uint64_t size = wgpuBufferGetSize(buffer);
    WGPUBuffer copy = readable(size);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, copy, 0, size);
    read_rows(copy, bytes, 1, size, size);
}

void host_read_texture(WGPUTexture texture, void *bytes) {
    WGPUExtent3D size = {wgpuTextureGetWidth(texture), wgpuTextureGetHeight(texture), 1};
    uint32_t pitch = (4 * size.width + 255) / 256 * 256;
    WGPUTexelCopyBufferInfo to = {.layout = {.bytesPerRow = pitch, .rowsPerImage = size.height}, .buffer = readable((uint64_t)pitch * size.height)};
    wgpuCommandEncoderCopyTextureToBuffer(encoder, &(WGPUTexelCopyTextureInfo){.texture = texture}, &to, &size);
    read_rows(to.buffer, bytes, size.height, 4 * size.width, pitch);
}
