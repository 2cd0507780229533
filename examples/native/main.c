/* Draws the web example's scene with the same six Direct3D programs, and saves it as a BMP file. */
#include <stdio.h>

#include "host.h"
#include "scene.h"

enum { SPARKS = 512, RINGS = 5 };
static const float COLORS[RINGS][3] = {{0.8f, 0.2f, 0.1f}, {0.8f, 0.6f, 0.1f}, {0.1f, 0.5f, 0.6f}, {0.5f, 0.2f, 0.7f}, {0.8f, 0.8f, 0.8f}};
static const WGPUColor SKY = {0.1, 0.14, 0.26, 1};

static WGPUBuffer scene_constants(float seconds, float aspect) {
    Vector eye = {{6.5f * sinf(0.1f * seconds), 3, -6.5f * cosf(0.1f * seconds)}};
    Vector to_sun = scaled((Vector){{-0.6f, 0.7f, -0.3f}}, 1);
    Matrix view = multiply(look_at(eye, (Vector){{0, 0.6f, 0}}), perspective(2.4f, aspect, 0.5f, 30));
    Matrix sun = multiply(look_at(scaled(to_sun, 10), (Vector){{0, 0, 0}}), orthographic(8, 20));
    shaders_Scene scene = {0};
    memcpy(scene.viewProjection, &view, sizeof view);
    memcpy(scene.sunProjection, &sun, sizeof sun);
    memcpy(scene.eye, &eye, sizeof eye);
    memcpy(scene.toSun, &to_sun, sizeof to_sun);
    return host_buffer(&scene, sizeof scene);
}

static WGPUBuffer ring_constants(int index, float seconds) {
    float angle = TURN * (float)index / RINGS;
    Matrix placement = place(angle + 0.4f * seconds, (Vector){{2.7f * sinf(angle), 0.7f, 2.7f * cosf(angle)}});
    shaders_Object object = {0};
    memcpy(object.color, COLORS[index], sizeof object.color);
    /* This matrix is stored column by column. Set by name, it is given row by row like any other. */
    d2w_set_member(d2w_find_member(d2w_find_binding(&shaders_mesh, "Object", 0), "placement"), &object, &placement, 16);
    return host_buffer(&object, sizeof object);
}

static WGPUTexture draw_scene(uint32_t width, uint32_t height, float seconds) {
    const WGPUTextureUsage drawn = WGPUTextureUsage_RenderAttachment;
    Targets sun = {.depth = host_texture(WGPUTextureFormat_Depth32Float, 1024, 1024, drawn)};
    Targets camera = {host_texture(WGPUTextureFormat_RGBA16Float, width, height, drawn), host_texture(WGPUTextureFormat_Depth32Float, width, height, drawn)};
    Targets picture = {.color = host_texture(WGPUTextureFormat_BGRA8Unorm, width, height, drawn)};

    static Torus torus;
    make_torus(&torus, 0.6f, 0.2f);
    Mesh ring = {
        .vertices = host_buffer(torus.vertices, sizeof torus.vertices), .stride = sizeof(Vertex),
        .elements = {{"POSITION", 0, "float32x3", offsetof(Vertex, position)}, {"NORMAL", 0, "float32x3", offsetof(Vertex, normal)}},
        .indices = host_buffer(torus.indices, sizeof torus.indices),
    };
    typedef shaders_sparks_element Spark;
    Mesh points = {
        "point-list", .vertices = host_buffer(NULL, SPARKS * sizeof(Spark)), .stride = sizeof(Spark),
        .elements = {{"PLACE", 0, "float32x3", offsetof(Spark, place)}, {"AGE", 0, "float32", offsetof(Spark, age)}},
    };

    WGPUBlendComponent add = {WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_One};
    D2WState glow = *shaders_sparks.state;
    glow.targets = &(D2WTarget){&(WGPUBlendState){add, add}, 15};
    glow.writes_depth = false;

    Prepared shadow = host_prepare(&shaders_shadow, NULL, ring, sun);
    Prepared mesh = host_prepare(&shaders_mesh, NULL, ring, camera);
    Prepared ground = host_prepare(&shaders_ground, NULL, (Mesh){.topology = "patch-list-4"}, camera);
    Prepared move = host_prepare(&shaders_move, NULL, (Mesh){0}, (Targets){0});
    Prepared sparks = host_prepare(&shaders_sparks, &glow, points, camera);
    Prepared finish = host_prepare(&shaders_finish, NULL, (Mesh){0}, picture);

    WGPUSamplerDescriptor comparison = d2w_sampler_descriptor(d2w_find_binding(&shaders_mesh, "shadowSampler", 0));
    comparison.compare = WGPUCompareFunction_LessEqual;
    D2WResource sampler = host_sampler("shadowSampler", comparison), shadow_map = host_view("shadowMap", sun.depth);
    D2WResource scene = {"Scene", .buffer = scene_constants(seconds, (float)width / (float)height)};
    D2WResource clock = {"Clock", .buffer = host_buffer(&(shaders_Clock){.time = seconds}, sizeof(shaders_Clock))};
    D2WResource exposure = {"b0", .buffer = host_buffer(&(shaders_Globals){.exposure = 1.4f}, sizeof(shaders_Globals))};
    D2WResource objects[RINGS];
    for (int at = 0; at < RINGS; at++) objects[at] = (D2WResource){"Object", .buffer = ring_constants(at, seconds)};

    host_dispatch(&move, RESOURCES(clock, {"sparks", .buffer = points.vertices}), SPARKS / 64, 1, 1);

    D2WDraw whole_ring = d2w_draw(6 * STEPS * STEPS), patches = d2w_draw(4);
    patches.instances = 64;
    host_clear(sun, SKY, 1);
    for (int at = 0; at < RINGS; at++) host_draw(&shadow, RESOURCES(scene, objects[at]), whole_ring);

    host_clear(camera, SKY, 1);
    for (int at = 0; at < RINGS; at++) host_draw(&mesh, RESOURCES(scene, objects[at], shadow_map, sampler), whole_ring);
    host_draw(&ground, RESOURCES(scene, shadow_map, sampler), patches);
    host_draw(&sparks, RESOURCES(scene), d2w_draw(SPARKS));

    D2WResource lit = host_view("scene", camera.color);
    host_draw(&finish, RESOURCES(lit, exposure), d2w_draw(3));
    return picture.color;
}

static void save(const char *path, WGPUTexture picture, uint32_t width, uint32_t height) {
    uint32_t size = 4 * width * height;
    /* After "BM": the file's header, and a BITMAPINFOHEADER for 32 bits with the top row first. */
    uint32_t header[13] = {54 + size, 0, 54, 40, width, 0 - height, 1 | 32 << 16, 0, size};
    void *pixels = malloc(size);
    if (!pixels) fail("There is no memory for", path);
    host_read_texture(picture, pixels);
    FILE *file = fopen(path, "wb");
    bool is_written = file && fputs("BM", file) >= 0 && fwrite(header, sizeof header, 1, file) && fwrite(pixels, size, 1, file);
    if (!is_written || fclose(file) != 0) fail("Cannot write", path);
    free(pixels);
}

int main(int count, char **arguments) {
    unsigned width = 960, height = 540;
    bool has_size = count == 3 && sscanf(arguments[2], "%4ux%4u", &width, &height) == 2 && width && height;
    if (count != 2 && !has_size) fail("Usage:", "native PICTURE.bmp [WIDTHxHEIGHT]");
    host_open(&shaders_needs);
    save(arguments[1], draw_scene(width, height, 2), width, height);
    return 0;
}
