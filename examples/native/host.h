/* A host for any program of a header. It knows nothing of the scene.
 *
 * It is written to be read. Each call makes its own pass, bind groups and small buffers, which a
 * renderer would keep from frame to frame. Any failure ends the process with a message. */
#ifndef HOST_H
#define HOST_H

#include "shaders.h"

#define RESOURCES(...) \
    ((D2WResources){(D2WResource[]){__VA_ARGS__}, sizeof((D2WResource[]){__VA_ARGS__}) / sizeof(D2WResource)})

typedef struct Element { const char *semantic; uint32_t index; const char *format; uint32_t offset; } Element;

/* Interleaved vertices. `elements` ends with one that has no semantic. Any field may be absent. */
typedef struct Mesh {
    const char *topology; /* "triangle-list" by default */
    WGPUBuffer vertices; uint32_t stride; Element elements[8];
    WGPUBuffer indices; /* of 16 bits */
} Mesh;

typedef struct Targets { WGPUTexture color, depth; } Targets;

typedef struct Pipeline {
    WGPUComputePipeline compute;
    WGPURenderPipeline render;
    WGPUBindGroupLayout groups[4];
} Pipeline;

/* A program with the pipelines for one mesh and one set of targets. */
typedef struct Prepared {
    const D2WProgram *program;
    D2WState state;
    Mesh mesh;
    Targets targets;
    Pipeline pipelines[24];
} Prepared;

_Noreturn void fail(const char *what, const char *name);
void host_open(const D2WNeeds *needs);

/* Without `data` it holds zeros. */
WGPUBuffer host_buffer(const void *data, size_t size);
WGPUTexture host_texture(WGPUTextureFormat format, uint32_t width, uint32_t height, WGPUTextureUsage usage);
D2WResource host_view(const char *key, WGPUTexture texture);
D2WResource host_sampler(const char *key, WGPUSamplerDescriptor descriptor);

/* `state` may be NULL, for the program's own. */
Prepared host_prepare(const D2WProgram *program, const D2WState *state, Mesh mesh, Targets targets);
void host_clear(Targets targets, WGPUColor color, float depth);
void host_dispatch(const Prepared *prepared, D2WResources resources, uint32_t x, uint32_t y, uint32_t z);
void host_draw(const Prepared *prepared, D2WResources resources, D2WDraw draw);

/* These two run all that has been recorded. A texel must have four bytes. */
void host_read_buffer(WGPUBuffer buffer, void *bytes);
void host_read_texture(WGPUTexture texture, void *bytes);

#endif
