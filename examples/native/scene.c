#include "scene.h"

#include <math.h>

static float dot(Vector a, Vector b) { return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2]; }

static Vector cross(Vector a, Vector b) {
    Vector result;
    for (int i = 0; i < 3; i++) result.at[i] = a.at[(i + 1) % 3] * b.at[(i + 2) % 3] - a.at[(i + 2) % 3] * b.at[(i + 1) % 3];
    return result;
}

Vector scaled(Vector vector, float length) {
    float factor = length / sqrtf(dot(vector, vector));
    return (Vector){{factor * vector.at[0], factor * vector.at[1], factor * vector.at[2]}};
}

Matrix multiply(Matrix a, Matrix b) {
    Matrix result = {{{0}}};
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++)
            for (int k = 0; k < 4; k++) result.rows[row][column] += a.rows[row][k] * b.rows[k][column];
    return result;
}

Matrix look_at(Vector eye, Vector target) {
    Vector forward = scaled((Vector){{target.at[0] - eye.at[0], target.at[1] - eye.at[1], target.at[2] - eye.at[2]}}, 1);
    Vector right = scaled(cross((Vector){{0, 1, 0}}, forward), 1);
    Vector axes[3] = {right, cross(forward, right), forward};
    Matrix result = {.rows[3][3] = 1};
    for (int column = 0; column < 3; column++) {
        for (int row = 0; row < 3; row++) result.rows[row][column] = axes[column].at[row];
        result.rows[3][column] = -dot(axes[column], eye);
    }
    return result;
}

Matrix perspective(float zoom, float aspect, float nearest, float farthest) {
    float depth = farthest / (farthest - nearest);
    return (Matrix){{{zoom / aspect, 0, 0, 0}, {0, zoom, 0, 0}, {0, 0, depth, 1}, {0, 0, -nearest * depth, 0}}};
}

Matrix orthographic(float radius, float farthest) {
    return (Matrix){{{1 / radius, 0, 0, 0}, {0, 1 / radius, 0, 0}, {0, 0, 1 / farthest, 0}, {0, 0, 0, 1}}};
}

Matrix place(float angle, Vector position) {
    float c = cosf(angle), s = sinf(angle), *at = position.at;
    return (Matrix){{{c, 0, -s, 0}, {0, 1, 0, 0}, {s, 0, c, 0}, {at[0], at[1], at[2], 1}}};
}

void make_torus(Torus *torus, float radius, float thickness) {
    static const int corners[6][2] = {{0, 0}, {1, 0}, {0, 1}, {0, 1}, {1, 0}, {1, 1}};
    for (int at = 0; at < STEPS * STEPS; at++) {
        int i = at / STEPS, j = at % STEPS;
        float around = TURN * (float)i / STEPS, across = TURN * (float)j / STEPS;
        Vector spoke = {{cosf(around), sinf(around), 0}};
        Vertex *vertex = &torus->vertices[at];
        vertex->normal = (Vector){{spoke.at[0] * cosf(across), spoke.at[1] * cosf(across), sinf(across)}};
        for (int k = 0; k < 3; k++) vertex->position.at[k] = radius * spoke.at[k] + thickness * vertex->normal.at[k];
        for (int k = 0; k < 6; k++) torus->indices[6 * at + k] = (uint16_t)((i + corners[k][0]) % STEPS * STEPS + (j + corners[k][1]) % STEPS);
    }
}
