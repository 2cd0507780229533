/* A mesh and some matrices, in Direct3D's habits: left-handed, row vectors, clockwise fronts. */
#ifndef SCENE_H
#define SCENE_H

#include <stdint.h>

#define TURN 6.2831853f
enum { STEPS = 32 };

typedef struct Vector { float at[3]; } Vector;
typedef struct Matrix { float rows[4][4]; } Matrix;
typedef struct Vertex { Vector position, normal; } Vertex;
typedef struct Torus { Vertex vertices[STEPS * STEPS]; uint16_t indices[6 * STEPS * STEPS]; } Torus;

Vector scaled(Vector vector, float length);
Matrix multiply(Matrix a, Matrix b);
Matrix look_at(Vector eye, Vector target);
Matrix perspective(float zoom, float aspect, float nearest, float farthest);
Matrix orthographic(float radius, float farthest);
Matrix place(float angle, Vector position); /* turns about y, and then moves */
void make_torus(Torus *torus, float radius, float thickness);

#endif
