#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifndef WEBGPU_H_
#if __has_include(<webgpu/webgpu.h>)
#include <webgpu/webgpu.h>
#else
#include "webgpu.h"
#endif
#endif

/* The data is in types of our own, since implementations of webgpu.h order its fields differently.
 * Each array is followed by its length. A pointer to what is absent is NULL. */

typedef enum D2WScalar { D2W_STRUCT, D2W_FLOAT, D2W_DOUBLE, D2W_INT, D2W_UINT, D2W_BOOL } D2WScalar;

typedef enum D2WKind {
    D2W_CONSTANT_BUFFER, D2W_RAW_BUFFER, D2W_STRUCTURED_BUFFER, D2W_TYPED_BUFFER, D2W_TEXTURE,
    D2W_STORAGE_TEXTURE, D2W_BUFFER_TEXTURE, D2W_SAMPLER, D2W_COUNTER, D2W_SHARED_BUFFER,
    D2W_GROUPSHARED, D2W_TABLE, D2W_HOST_VALUES, D2W_PLAN
} D2WKind;

/* A variable of a constant buffer, or a field of a struct. A component lies at
 * offset + element * stride + row * row_stride + column * column_stride. */
typedef struct D2WMember {
    const char *name;
    D2WScalar scalar;
    uint32_t offset, size, elements, stride; /* elements is 0 unless it is an array */
    uint32_t rows, columns, row_stride, column_stride;
    const struct D2WMember *members; size_t member_count;
    const uint32_t *default_words; size_t default_word_count;
    const char *texel_size_of; /* the texture whose (1 / w, 1 / h, w, h) the engine keeps here */
} D2WMember;

/* An entry of a bind group layout. */
typedef struct D2WLayout {
    uint32_t binding, visibility;
    WGPUBufferBindingType buffer_type; uint64_t min_binding_size;
    WGPUSamplerBindingType sampler_type;
    WGPUTextureSampleType sample_type; bool is_multisampled;
    WGPUStorageTextureAccess access; WGPUTextureFormat format;
    WGPUTextureViewDimension view_dimension;
} D2WLayout;

typedef struct D2WGroup { const D2WLayout *const *entries; size_t entry_count; } D2WGroup;

typedef struct D2WSampler {
    WGPUAddressMode address_u, address_v, address_w;
    WGPUFilterMode mag_filter, min_filter; WGPUMipmapFilterMode mipmap_filter;
    float lod_min, lod_max; WGPUCompareFunction compare; uint16_t max_anisotropy;
} D2WSampler;

typedef struct D2WBinding {
    const char *name, *wgsl_name;
    const char *const *keys; size_t key_count; /* "ps:albedo", "t0"; the most specific first */
    D2WKind kind;
    uint32_t group, binding;
    const D2WLayout *layout;
    uint32_t size;      /* the least number of bytes to bind */
    uint32_t full_size; /* of a constant buffer's struct */
    uint32_t stride;    /* of an element or a texel in a buffer, or of a group's memory */
    uint32_t layer;     /* of a multisampled array, which has a binding for each */
    const char *format; /* that the code was built for, where it depends on one */
    const D2WMember *members; size_t member_count;
    const struct D2WBinding *parts; size_t part_count; /* of a shared buffer */
    const uint32_t *data; size_t data_count;           /* of a table */
    const D2WSampler *sampler;
    const float *default_color; /* of a texture for which the engine has a default */
} D2WBinding;

typedef enum D2WHostValueKind {
    D2W_BASE_VERTEX, D2W_BASE_INSTANCE, D2W_RENDER_TARGET_INDEX, D2W_VIEWPORT_INDEX,
    D2W_TEXTURE_SIZE, D2W_ELEMENT_COUNT, D2W_BUFFER_RANGE, D2W_CLASS_INSTANCE
} D2WHostValueKind;

typedef struct D2WHostValue {
    D2WHostValueKind kind;
    uint32_t offset, words;
    const D2WBinding *binding;                 /* that it describes, or whose part it does */
    int32_t part;                              /* -1 if it is not of a part */
    const char *const *keys; size_t key_count; /* of a class instance */
} D2WHostValue;

/* A module's text is in pieces, since compilers limit the length of a string literal. */
typedef struct D2WModule {
    const char *label;
    const char *const *pieces; size_t piece_count;
} D2WModule;

/* Something that the host must do differently from Direct3D. */
typedef struct D2WNote { const char *code, *message; } D2WNote;

typedef struct D2WStage {
    uint32_t stage; /* a WGPUShaderStage */
    const D2WModule *module;
    const char *entry_point;
    const D2WBinding *bindings; size_t binding_count;
    const D2WHostValue *host_values; size_t host_value_count;
    const D2WNote *notes; size_t note_count;
    uint32_t workgroup_size[3];
} D2WStage;

typedef struct D2WPipeline {
    const D2WStage *stages; size_t stage_count; /* in the order in which they run */
    const D2WGroup *groups; size_t group_count;
} D2WPipeline;

typedef struct D2WInput {
    const char *semantic; uint32_t index; /* the semantic is in capitals */
    uint32_t location;
    D2WScalar scalar; uint32_t components;
    const char *alias; uint32_t alias_index; /* what feeds it if the vertices lack its own */
} D2WInput;

typedef struct D2WTarget { const WGPUBlendState *blend; uint32_t write_mask; } D2WTarget;

/* What the engine stored, over Direct3D's defaults. */
typedef struct D2WState {
    WGPUFrontFace front_face; WGPUCullMode cull_mode; bool is_depth_unclipped;
    bool writes_depth; WGPUCompareFunction depth_compare;
    WGPUStencilFaceState stencil_front, stencil_back;
    uint32_t stencil_read_mask, stencil_write_mask, stencil_reference;
    int32_t depth_bias; float depth_bias_slope_scale, depth_bias_clamp;
    uint32_t sample_mask; bool has_alpha_to_coverage;
    const D2WTarget *targets; size_t target_count; /* up to the last that the shader writes */
    float blend_constant[4];
    bool is_depth_reversed; /* so clear depth to 0 */
    bool is_wireframe;      /* which WebGPU lacks, so draw lines */
    bool needs_depth;       /* the shader writes SV_Depth, so its pass must have a depth buffer */
} D2WState;

typedef struct D2WLimit { const char *name; size_t offset, size; uint32_t value; } D2WLimit;

typedef struct D2WNeeds {
    const WGPUFeatureName *features; size_t feature_count;
    const D2WLimit *limits; size_t limit_count; /* only those above WebGPU's defaults */
} D2WNeeds;

/* What a draw says, for host values and for plans. Start from d2w_draw(). */
typedef struct D2WDraw {
    int64_t count, instances;
    int64_t base_vertex, base_instance; /* with no indices, base_vertex is the first vertex */
    int64_t index_bytes, index_count, first_index; /* index_bytes is 0 with no indices */
    int64_t layer, layers, viewport, viewports;    /* the one being drawn, and how many there are */
    int64_t so_rows[4], so_stride[4]; /* the vertices that a capture buffer holds, and their words */
    int64_t memory;                   /* the most bytes for one of a plan's buffers */
} D2WDraw;

/* The first four are made as a plan says. The host fills the others. */
typedef enum D2WPlanBuffer {
    D2W_RECORDS, D2W_LISTS, D2W_RUNS, D2W_ARGUMENTS, D2W_VERTICES, D2W_INDICES, D2W_ATTRIBUTES,
    D2W_FILLED, D2W_SO0, D2W_SO1, D2W_SO2, D2W_SO3, D2W_STEP_VALUES
} D2WPlanBuffer;

typedef enum D2WOperator {
    D2W_NUMBER, D2W_OF_DRAW, D2W_OF_TOPOLOGY, D2W_OF_LOOP,
    D2W_ADD, D2W_SUBTRACT, D2W_MULTIPLY, D2W_DIVIDE, D2W_REMAINDER, D2W_MIN, D2W_MAX
} D2WOperator;

/* From D2W_ADD on, the operands are the indices of earlier formulas. */
typedef struct D2WFormula { D2WOperator op; int64_t left, right; } D2WFormula;

typedef enum D2WStepKind {
    D2W_DISPATCH, D2W_DRAW, D2W_DRAW_INDEXED, D2W_REPEAT, D2W_END_REPEAT
} D2WStepKind;

typedef struct D2WStepBuffer { const char *wgsl_name; D2WPlanBuffer buffer; } D2WStepBuffer;

typedef struct D2WStep {
    D2WStepKind kind;
    uint32_t pipeline; /* an index into the program's */
    uint32_t count;    /* the formula of its workgroups, its corners or its rounds */
    uint32_t loop, other_end;
    const D2WStepBuffer *buffers; size_t buffer_count;
    const uint32_t *values; size_t value_count;
} D2WStep;

typedef struct D2WTopology { const char *name; const uint32_t *values; } D2WTopology;

typedef struct D2WPlan {
    const D2WFormula *formulas; size_t formula_count;
    const D2WTopology *topologies; size_t topology_count;
    const D2WStep *steps; size_t step_count;
    uint32_t sizes[4];    /* the formulas of the buffers that it makes */
    uint32_t so_words[4]; /* of a captured vertex, or 0 */
} D2WPlan;

typedef struct D2WTag { const char *name, *value; } D2WTag;

typedef struct D2WProgram {
    const char *name;
    const D2WPipeline *pipelines; size_t pipeline_count; /* its own, and then those of its plan */
    const D2WInput *inputs; size_t input_count;
    const D2WState *state; /* NULL for a compute shader */
    const D2WNeeds *needs;
    const D2WPlan *plan;
    const D2WTag *tags; size_t tag_count;
    uint32_t max_instances; /* that the engine's arrays hold, or 0 */
} D2WProgram;

/* What the host binds under a key. Fields that do not apply stay 0. */
typedef struct D2WResource {
    const char *key;
    WGPUBuffer buffer; uint64_t offset, size; /* a size of 0 means the rest */
    WGPUTextureView view;
    WGPUSampler sampler;
    uint32_t extent[3];    /* of a view's first mip or a buffer's texels, or a count of elements */
    const uint32_t *words; /* of a class instance */
    uint32_t layer;        /* of a multisampled array */
    WGPUSamplerBindingType sampler_type; /* needed only if one register is bound in two ways */
} D2WResource;

typedef struct D2WResources { const D2WResource *items; size_t count; } D2WResources;

typedef struct D2WVertexFormat {
    const char *name; /* "float32x3" */
    WGPUVertexFormat format; /* 0 if WebGPU lacks it, and so only a plan can fetch it */
    uint32_t bytes; D2WScalar scalar; uint32_t words[3];
} D2WVertexFormat;

static const D2WVertexFormat d2w_vertex_formats[] = {
/* VERTEX FORMATS */
};

/* Looking things up */

static inline bool d2w_has_key(const D2WBinding *binding, const char *key) {
    for (size_t at = 0; at < binding->key_count; at++)
        if (strcmp(binding->keys[at], key) == 0) return true;
    return false;
}

/* A key may reach several bindings, such as one in each stage. `skip` counts past the first. */
static inline const D2WBinding *d2w_find_binding(const D2WProgram *program, const char *key, size_t skip) {
    for (size_t p = 0; p < program->pipeline_count; p++)
        for (size_t s = 0; s < program->pipelines[p].stage_count; s++) {
            const D2WStage *stage = &program->pipelines[p].stages[s];
            for (size_t b = 0; b < stage->binding_count; b++) {
                const D2WBinding *binding = &stage->bindings[b];
                if (d2w_has_key(binding, key) && skip-- == 0) return binding;
                for (size_t at = 0; at < binding->part_count; at++)
                    if (d2w_has_key(&binding->parts[at], key) && skip-- == 0) return &binding->parts[at];
            }
        }
    return NULL;
}

static inline const D2WMember *d2w_find_member(const D2WBinding *binding, const char *name) {
    for (size_t at = 0; at < binding->member_count; at++)
        if (strcmp(binding->members[at].name, name) == 0) return &binding->members[at];
    return NULL;
}

/* Semantics ignore case. */
static inline bool d2w_is_semantic(const char *capitals, const char *given) {
    for (; *capitals; capitals++, given++)
        if (*capitals != (*given >= 'a' && *given <= 'z' ? *given - 'a' + 'A' : *given)) return false;
    return *given == 0;
}

static inline const D2WInput *d2w_find_input(const D2WProgram *program, const char *semantic, uint32_t index) {
    for (size_t at = 0; at < program->input_count; at++) {
        const D2WInput *input = &program->inputs[at];
        if (input->index == index && d2w_is_semantic(input->semantic, semantic)) return input;
    }
    return NULL;
}

static inline const D2WVertexFormat *d2w_find_vertex_format(const char *name) {
    for (size_t at = 0; at < sizeof d2w_vertex_formats / sizeof *d2w_vertex_formats; at++)
        if (strcmp(d2w_vertex_formats[at].name, name) == 0) return &d2w_vertex_formats[at];
    return NULL;
}

/* The one under the binding's most specific key. */
static inline const D2WResource *d2w_find_resource(const D2WBinding *binding, D2WResources resources) {
    for (size_t key = 0; key < binding->key_count; key++)
        for (size_t at = 0; at < resources.count; at++) {
            const D2WResource *each = &resources.items[at];
            bool suits = !each->sampler_type || !binding->layout || each->sampler_type == binding->layout->sampler_type;
            if (suits && each->layer == binding->layer && strcmp(each->key, binding->keys[key]) == 0) return each;
        }
    return NULL;
}

/* Making WebGPU's objects */

static inline WGPUStringView d2w_string(const char *text) {
    WGPUStringView view = {text, strlen(text)};
    return view;
}

/* The caller frees it. It is NULL if there is no memory. */
static inline char *d2w_wgsl(const D2WModule *source) {
    size_t length = 0;
    for (size_t at = 0; at < source->piece_count; at++) length += strlen(source->pieces[at]);
    char *text = (char *)calloc(length + 1, 1), *end = text;
    for (size_t at = 0; text && at < source->piece_count; at++, end += length)
        memcpy(end, source->pieces[at], length = strlen(source->pieces[at]));
    return text;
}

static inline WGPUShaderModule d2w_create_module(WGPUDevice device, const D2WModule *source) {
    char *text = d2w_wgsl(source);
    if (!text) return NULL;
    WGPUShaderSourceWGSL wgsl = WGPU_SHADER_SOURCE_WGSL_INIT;
    wgsl.code = d2w_string(text);
    WGPUShaderModuleDescriptor descriptor = WGPU_SHADER_MODULE_DESCRIPTOR_INIT;
    descriptor.nextInChain = &wgsl.chain;
    descriptor.label = d2w_string(source->label);
    WGPUShaderModule made = wgpuDeviceCreateShaderModule(device, &descriptor);
    free(text);
    return made;
}

static inline WGPUBindGroupLayout d2w_create_bind_group_layout(WGPUDevice device, const D2WGroup *group) {
    WGPUBindGroupLayoutEntry *entries = (WGPUBindGroupLayoutEntry *)calloc(group->entry_count + 1, sizeof *entries);
    if (!entries) return NULL;
    for (size_t at = 0; at < group->entry_count; at++) {
        const D2WLayout *from = group->entries[at];
        WGPUBindGroupLayoutEntry *to = &entries[at];
        to->binding = from->binding;
        to->visibility = from->visibility;
        to->buffer.type = from->buffer_type;
        to->buffer.minBindingSize = from->min_binding_size;
        to->sampler.type = from->sampler_type;
        to->texture.sampleType = from->sample_type;
        to->texture.multisampled = from->is_multisampled;
        to->storageTexture.access = from->access;
        to->storageTexture.format = from->format;
        to->texture.viewDimension = to->storageTexture.viewDimension = from->view_dimension;
    }
    WGPUBindGroupLayoutDescriptor descriptor = WGPU_BIND_GROUP_LAYOUT_DESCRIPTOR_INIT;
    descriptor.entryCount = group->entry_count;
    descriptor.entries = entries;
    WGPUBindGroupLayout made = wgpuDeviceCreateBindGroupLayout(device, &descriptor);
    free(entries);
    return made;
}

/* The engine's state, or else Direct3D's default, as the sampler's binding takes it. */
static inline WGPUSamplerDescriptor d2w_sampler_descriptor(const D2WBinding *binding) {
    const D2WSampler *from = binding->sampler;
    WGPUSamplerDescriptor to = WGPU_SAMPLER_DESCRIPTOR_INIT;
    to.addressModeU = from->address_u, to.addressModeV = from->address_v, to.addressModeW = from->address_w;
    to.magFilter = from->mag_filter, to.minFilter = from->min_filter, to.mipmapFilter = from->mipmap_filter;
    to.lodMinClamp = from->lod_min, to.lodMaxClamp = from->lod_max;
    to.compare = from->compare, to.maxAnisotropy = from->max_anisotropy;
    return to;
}

/* Start from WGPU_LIMITS_INIT. */
static inline void d2w_raise_limits(WGPULimits *limits, const D2WNeeds *needs) {
    for (size_t at = 0; at < needs->limit_count; at++) {
        const D2WLimit *limit = &needs->limits[at];
        void *field = (char *)limits + limit->offset;
        uint32_t *narrow = (uint32_t *)field;
        uint64_t *wide = (uint64_t *)field;
        if (limit->size == sizeof *wide) {
            if (*wide == WGPU_LIMIT_U64_UNDEFINED || *wide < limit->value) *wide = limit->value;
        } else if (*narrow == WGPU_LIMIT_U32_UNDEFINED || *narrow < limit->value) *narrow = limit->value;
    }
}

/* The next four leave out the state that WebGPU rejects where Direct3D ignores it. */

static inline WGPUPrimitiveState d2w_primitive_state(const D2WState *state, WGPUPrimitiveTopology topology) {
    WGPUPrimitiveState to = WGPU_PRIMITIVE_STATE_INIT;
    to.topology = topology;
    to.frontFace = state->front_face;
    to.cullMode = state->cull_mode;
    to.unclippedDepth = state->is_depth_unclipped;
    return to;
}

static inline WGPUDepthStencilState d2w_depth_stencil_state(const D2WState *state, WGPUPrimitiveTopology topology, WGPUTextureFormat format) {
    WGPUDepthStencilState to = WGPU_DEPTH_STENCIL_STATE_INIT;
    bool has_depth = format != WGPUTextureFormat_Stencil8;
    to.format = format;
    to.depthWriteEnabled = has_depth && state->writes_depth ? WGPUOptionalBool_True : WGPUOptionalBool_False;
    to.depthCompare = has_depth ? state->depth_compare : WGPUCompareFunction_Always;
    if (has_depth && (topology == WGPUPrimitiveTopology_TriangleList || topology == WGPUPrimitiveTopology_TriangleStrip)) {
        to.depthBias = state->depth_bias;
        to.depthBiasSlopeScale = state->depth_bias_slope_scale;
        to.depthBiasClamp = state->depth_bias_clamp;
    }
    if (!has_depth || format == WGPUTextureFormat_Depth24PlusStencil8 || format == WGPUTextureFormat_Depth32FloatStencil8) {
        to.stencilFront = state->stencil_front, to.stencilBack = state->stencil_back;
        to.stencilReadMask = state->stencil_read_mask, to.stencilWriteMask = state->stencil_write_mask;
    }
    return to;
}

static inline WGPUMultisampleState d2w_multisample_state(const D2WState *state, uint32_t samples) {
    WGPUMultisampleState to = WGPU_MULTISAMPLE_STATE_INIT;
    to.count = samples;
    to.mask = state->sample_mask;
    to.alphaToCoverageEnabled = state->has_alpha_to_coverage && samples > 1;
    return to;
}

static inline WGPUColorTargetState d2w_color_target_state(const D2WState *state, size_t slot, WGPUTextureFormat format) {
    WGPUColorTargetState to = WGPU_COLOR_TARGET_STATE_INIT;
    to.format = format;
    to.blend = slot < state->target_count ? state->targets[slot].blend : NULL;
    to.writeMask = slot < state->target_count ? state->targets[slot].write_mask : 0;
    return to;
}

/* Filling buffers */

/* Writes `full_size` bytes: the engine's defaults, and 0 for the rest. */
static inline void d2w_fill_constants(const D2WBinding *binding, void *bytes) {
    memset(bytes, 0, binding->full_size);
    for (size_t at = 0; at < binding->member_count; at++) {
        const D2WMember *member = &binding->members[at];
        if (member->default_words) memcpy((char *)bytes + member->offset, member->default_words, 4 * member->default_word_count);
    }
}

/* Takes `count` scalars of the member's own type, with a matrix row by row however it is stored.
 * `bytes` is the start of what holds the member. False if they are not whole elements that fit. */
static inline bool d2w_set_member(const D2WMember *member, void *bytes, const void *scalars, size_t count) {
    size_t width = member->scalar == D2W_DOUBLE ? 8 : 4, each = member->rows * member->columns;
    if (!each || count % each || count / each > (member->elements ? member->elements : 1)) return false;
    for (size_t at = 0; at < count; at++) {
        size_t row = at % each / member->columns, column = at % member->columns;
        size_t offset = member->offset + at / each * member->stride + row * member->row_stride + column * member->column_stride;
        memcpy((char *)bytes + offset, (const char *)scalars + at * width, width);
    }
    return true;
}

static inline uint64_t d2w_resource_size(const D2WResource *resource) {
    if (!resource || !resource->buffer) return 0;
    return resource->size ? resource->size : wgpuBufferGetSize(resource->buffer) - resource->offset;
}

/* Where a part goes in a shared buffer. For `part_count`, that is the size of the whole. */
static inline uint64_t d2w_part_offset(const D2WBinding *shared, size_t part, D2WResources resources) {
    uint64_t offset = 0;
    for (size_t at = 0; at < part; at++) {
        const D2WBinding *each = &shared->parts[at];
        uint64_t size = (d2w_resource_size(d2w_find_resource(each, resources)) + 3) / 4 * 4;
        offset += size > each->size ? size : each->size;
    }
    return offset;
}

static inline D2WDraw d2w_draw(int64_t count) {
    D2WDraw draw = {count, 1, 0, 0, 0, 0, 0, 0, 1, 0, 1, {0, 0, 0, 0}, {0, 0, 0, 0}, 1 << 27};
    return draw;
}

/* Writes the words of a stage's D2W_HOST_VALUES binding.
 * False if a class instance is missing, or the extent of a texture whose size the shader needs. */
static inline bool d2w_fill_host_values(const D2WStage *stage, const D2WDraw *draw, D2WResources resources, uint32_t *words) {
    for (size_t at = 0; at < stage->host_value_count; at++) {
        const D2WHostValue *value = &stage->host_values[at];
        D2WBinding subject;
        memset(&subject, 0, sizeof subject);
        subject.keys = value->keys, subject.key_count = value->key_count;
        if (value->binding) subject = value->part < 0 ? *value->binding : value->binding->parts[value->part];
        const D2WResource *given = d2w_find_resource(&subject, resources);
        uint32_t found[3] = {0, 0, 0};
        const uint32_t *from = found;
        switch (value->kind) {
        case D2W_BASE_VERTEX: found[0] = (uint32_t)draw->base_vertex; break;
        case D2W_BASE_INSTANCE: found[0] = (uint32_t)draw->base_instance; break;
        case D2W_RENDER_TARGET_INDEX: found[0] = (uint32_t)draw->layer, found[1] = (uint32_t)draw->layers; break;
        case D2W_VIEWPORT_INDEX: found[0] = (uint32_t)draw->viewport; break;
        case D2W_TEXTURE_SIZE:
            if (given && !given->extent[0]) return false;
            for (size_t axis = 0; axis < 3; axis++)
                found[axis] = given && given->extent[axis] ? given->extent[axis] : given || subject.default_color;
            break;
        case D2W_ELEMENT_COUNT:
            found[0] = given && given->extent[0] ? given->extent[0] : (uint32_t)(d2w_resource_size(given) / subject.stride);
            break;
        case D2W_BUFFER_RANGE:
            found[0] = (uint32_t)d2w_part_offset(value->binding, (size_t)value->part, resources);
            found[1] = (uint32_t)d2w_part_offset(value->binding, (size_t)value->part + 1, resources) - found[0];
            break;
        case D2W_CLASS_INSTANCE: from = given ? given->words : NULL; break;
        }
        if (!from) return false;
        memcpy(words + value->offset / 4, from, 4 * (size_t)value->words);
    }
    return true;
}

/* Following a plan */

enum { D2W_MOST_FORMULAS = 512, D2W_MOST_LOOPS = 8 };

/* The contents of D2W_ATTRIBUTES, which tell a plan where in D2W_VERTICES each input is. */
typedef struct D2WAttributes { uint32_t most_vertices, unused[3], inputs[32][8]; } D2WAttributes;

/* At first every input reads as (0, 0, 0, 1). */
static inline void d2w_clear_attributes(D2WAttributes *table, const D2WProgram *program) {
    memset(table, 0, sizeof *table);
    table->most_vertices = UINT32_MAX;
    for (size_t at = 0; at < program->input_count; at++)
        table->inputs[program->inputs[at].location][5] = program->inputs[at].scalar == D2W_FLOAT ? 4 : 0;
}

/* `step` is 0 for data of each vertex, the instances for each element, or all ones never to step. */
static inline void d2w_set_attribute(D2WAttributes *table, const D2WInput *input, const D2WVertexFormat *format, uint32_t offset, uint32_t stride, uint32_t elements, uint32_t step) {
    uint32_t row[7] = {offset, stride, elements, step, format->words[0], format->words[1], format->words[2]};
    memcpy(table->inputs[input->location], row, sizeof row);
}

/* One draw's way through a plan. After each step, `draw` has its layer and its viewport. */
typedef struct D2WRun {
    const D2WPlan *plan;
    const D2WTopology *topology;
    D2WDraw draw;
    size_t next;
    int64_t loops[D2W_MOST_LOOPS]; /* the first two count layers and viewports */
    int64_t values[D2W_MOST_FORMULAS];
} D2WRun;

/* Formulas that no step asks for are worked out too, so they must not trap or overflow. */
static inline void d2w_evaluate(D2WRun *run) {
    for (size_t at = 0; at < run->plan->formula_count; at++) {
        const D2WFormula *formula = &run->plan->formulas[at];
        int64_t a = formula->left, b = formula->right, *value = &run->values[at];
        if (formula->op >= D2W_ADD) a = run->values[a], b = run->values[b];
        switch (formula->op) {
        case D2W_NUMBER: *value = a; break;
        case D2W_OF_DRAW: memcpy(value, (const char *)&run->draw + a, sizeof *value); break;
        case D2W_OF_TOPOLOGY: *value = run->topology->values[a]; break;
        case D2W_OF_LOOP: *value = run->loops[a]; break;
        case D2W_ADD: *value = (int64_t)((uint64_t)a + (uint64_t)b); break;
        case D2W_SUBTRACT: *value = (int64_t)((uint64_t)a - (uint64_t)b); break;
        case D2W_MULTIPLY: *value = (int64_t)((uint64_t)a * (uint64_t)b); break;
        case D2W_DIVIDE: *value = b > 0 ? a / b - (a % b < 0) : 0; break;
        case D2W_REMAINDER: *value = b > 0 ? a % b + (a % b < 0 ? b : 0) : 0; break;
        case D2W_MIN: *value = a < b ? a : b; break;
        case D2W_MAX: *value = a > b ? a : b; break;
        }
    }
    run->draw.layer = run->loops[0], run->draw.viewport = run->loops[1];
}

/* `topology` is as in "point-list" or "patch-list-4". False if the plan does not take it. */
static inline bool d2w_start_plan(D2WRun *run, const D2WPlan *plan, const char *topology, const D2WDraw *draw) {
    memset(run, 0, sizeof *run);
    run->plan = plan, run->draw = *draw;
    for (size_t at = 0; at < plan->topology_count; at++)
        if (strcmp(plan->topologies[at].name, topology) == 0) run->topology = &plan->topologies[at];
    if (run->topology) d2w_evaluate(run);
    return run->topology != NULL;
}

/* Of one of the four that the plan makes. Ask before the first step. */
static inline uint64_t d2w_plan_buffer_size(const D2WRun *run, D2WPlanBuffer buffer) {
    return (uint64_t)run->values[run->plan->sizes[buffer]];
}

/* The next dispatch or draw, or NULL at the end. */
static inline const D2WStep *d2w_next_step(D2WRun *run) {
    while (run->next < run->plan->step_count) {
        const D2WStep *step = &run->plan->steps[run->next++];
        if (step->kind < D2W_REPEAT) return step;
        int64_t *rounds = &run->loops[step->loop];
        *rounds = step->kind == D2W_REPEAT ? 0 : *rounds + 1;
        bool is_done = *rounds >= run->values[step->count];
        if (is_done == (step->kind == D2W_REPEAT)) run->next = step->other_end + 1;
        if (!is_done) d2w_evaluate(run);
    }
    return NULL;
}

/* The workgroups of a dispatch, along x. */
static inline uint32_t d2w_step_workgroups(const D2WRun *run, const D2WStep *step) {
    return (uint32_t)run->values[step->count];
}

/* What the plan draws, for the topology that it was started with. */
static inline WGPUPrimitiveTopology d2w_drawn_topology(const D2WRun *run) {
    int64_t corners = 3;
    for (size_t at = 0; at < run->plan->step_count; at++) {
        const D2WStep *step = &run->plan->steps[at];
        if (step->kind == D2W_DRAW || step->kind == D2W_DRAW_INDEXED) corners = run->values[step->count];
    }
    return corners == 1 ? WGPUPrimitiveTopology_PointList : corners == 2 ? WGPUPrimitiveTopology_LineList : WGPUPrimitiveTopology_TriangleList;
}

/* What a step binds at a binding of the kind D2W_PLAN. */
static inline D2WPlanBuffer d2w_step_buffer(const D2WStep *step, const D2WBinding *binding) {
    for (size_t at = 0; at < step->buffer_count; at++)
        if (strcmp(step->buffers[at].wgsl_name, binding->wgsl_name) == 0) return step->buffers[at].buffer;
    return D2W_STEP_VALUES;
}

/* Writes the words of D2W_STEP_VALUES, which are no more than the `size` of its binding. */
static inline void d2w_fill_step_values(const D2WRun *run, const D2WStep *step, uint32_t *words) {
    for (size_t at = 0; at < step->value_count; at++) words[at] = (uint32_t)run->values[step->values[at]];
}
