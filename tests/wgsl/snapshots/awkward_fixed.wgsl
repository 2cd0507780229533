struct Scalars {
  flag: u32,
  shifted_x: u32,
  shifted_y: u32,
  shifted_z: u32,
  count: i32,
  middle_x: u32,
  middle_y: u32,
  last: u32,
  @size(16) flags: vec2u,
  small: f32,
  triple: vec3u,
  filler: u32,
}

struct Arrays {
  @size(32) weights_0: u32,
  weights_2: u32,
  tucked: u32,
  @size(48) steps: array<vec4i, 2>,
  points_1: vec3u,
  behind: u32,
  grid: array<vec4u, 3>,
}

struct Matrices {
  columns_0_x: f32,
  @size(8) columns_0_y: u32,
  columns_0_w: f32,
  columns_1_x: f32,
  @size(8) columns_1_y: u32,
  columns_1_w: f32,
  columns_2_x: f32,
  @size(8) columns_2_y: u32,
  columns_2_w: f32,
  columns_3_x: f32,
  @size(8) columns_3_y: u32,
  columns_3_w: f32,
  rows_0: vec4f,
  rows_1: vec4f,
  rows_2: vec4f,
  rows_3: vec4u,
  @size(16) wide_0: vec2u,
  @size(16) wide_1: vec2u,
  wide_2: vec2u,
  @size(24) afterWide: vec2u,
  wideRows_1: vec3u,
  afterRows: u32,
  integers: array<vec4i, 2>,
  bones: array<vec3u, 6>,
  flat: array<vec4u, 2>,
}

struct Inner {
  a: u32,
  b_x: u32,
  b_y: u32,
  following: u32, // not a member in the HLSL, but packed into the last row
}

struct Inner_2 {
  a: f32,
  b_x: u32,
  b_y: u32,
  after: f32, // not a member in the HLSL, but packed into the last row
}

struct Outer {
  @size(16) first: i32,
  inner: Inner_2,
  pairs: array<vec4u, 2>,
}

struct Inner_3 {
  a: u32,
  b_x: u32,
  b_y: u32,
  after: u32, // not a member in the HLSL, but packed into the last row
}

struct Outer_2 {
  @size(16) first: i32,
  inner: Inner_3,
  @size(16) pairs: vec2u,
}

struct Structures {
  single: Inner,
  outers: array<Outer, 1>,
  outers_1: Outer_2,
}

struct Placed {
  @size(4) padding: u32,
  @size(28) early: u32,
  @size(24) between: vec4u,
  late: vec2u,
}

@group(0) @binding(0) var<uniform> scalars: Scalars;
@group(0) @binding(1) var<uniform> arrays: Arrays;
@group(0) @binding(2) var<uniform> matrices: Matrices;
@group(0) @binding(3) var<uniform> structures: Structures;
@group(0) @binding(4) var<uniform> placed: Placed;
@group(0) @binding(160) var<storage, read_write> results: array<vec4u>;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) thread_id: vec3u) {
  let shifted = vec3u(scalars.shifted_x, scalars.shifted_y, scalars.shifted_z);
  let middle = vec2u(scalars.middle_x, scalars.middle_y);
  let single_b = vec2u(structures.single.b_x, structures.single.b_y);
  let outers_1_inner_b = vec2u(structures.outers_1.inner.b_x, structures.outers_1.inner.b_y);
  let v0 = thread_id.x * 20u;
  if v0 < arrayLength(&results) {
    results[v0] = vec4u(select(9u, 7u, scalars.flag != 0u), shifted);
  }
  let v1 = v0 + 1u;
  if v1 < arrayLength(&results) { results[v1] = vec4u(u32(scalars.count), middle, scalars.last); }
  let v2 = v1 + 1u;
  if v2 < arrayLength(&results) {
    results[v2] = vec4u(select(vec2u(9), vec2u(7), scalars.flags != vec2u()), scalars.triple.z,
        scalars.filler);
  }
  let v3 = v2 | 3u;
  if v3 < arrayLength(&results) {
    results[v3] = vec4u(arrays.weights_2, arrays.weights_0, arrays.tucked, arrays.behind);
  }
  let v4 = v3 + 1u;
  if v4 < arrayLength(&results) { results[v4] = vec4u(arrays.steps[1].xyyx); }
  let v5 = v4 + 1u;
  if v5 < arrayLength(&results) { results[v5] = arrays.points_1.xyzz; }
  let v6 = v5 + 1u;
  if v6 < arrayLength(&results) { results[v6] = arrays.grid[2]; }
  let v7 = v6 | 3u;
  if v7 < arrayLength(&results) {
    results[v7] = vec4u(matrices.columns_0_y, matrices.columns_1_y, matrices.columns_2_y,
        matrices.columns_3_y);
  }
  let v8 = v7 + 1u;
  if v8 < arrayLength(&results) { results[v8] = matrices.rows_3; }
  let v9 = v8 + 1u;
  if v9 < arrayLength(&results) {
    results[v9] = vec4u(matrices.wide_0.y, matrices.wide_1.y, matrices.wide_2.y,
        matrices.afterWide.y);
  }
  let v10 = v9 + 1u;
  if v10 < arrayLength(&results) { results[v10] = vec4u(matrices.wideRows_1, matrices.afterRows); }
  let v11 = v10 | 3u;
  if v11 < arrayLength(&results) {
    results[v11] = vec4u(vec4i(matrices.integers[0].x, matrices.integers[1].x,
        matrices.integers[0].y, matrices.integers[1].y));
  }
  let v12 = v11 + 1u;
  if v12 < arrayLength(&results) {
    results[v12] = vec4u(matrices.bones[3].z, matrices.bones[4].z, matrices.bones[5].z,
        matrices.bones[4].x);
  }
  let v13 = v12 + 1u;
  if v13 < arrayLength(&results) {
    results[v13] = vec4u(matrices.flat[0].x, matrices.flat[1].x, structures.single.a,
        structures.single.following);
  }
  let v14 = v13 + 1u;
  if v14 < arrayLength(&results) {
    results[v14] = vec4u(single_b, u32(structures.outers_1.first), structures.outers_1.inner.after);
  }
  let v15 = v14 | 3u;
  if v15 < arrayLength(&results) {
    results[v15] = vec4u(structures.outers_1.inner.a, outers_1_inner_b.xyy);
  }
  let v16 = v15 + 1u;
  if v16 < arrayLength(&results) {
    results[v16] = vec4u(structures.outers_1.pairs, structures.outers[0].pairs[1].xy);
  }
  let v17 = v16 + 1u;
  if v17 < arrayLength(&results) {
    results[v17] = vec4u(placed.late, placed.early, placed.between.z);
  }
  let v18 = v17 + 1u;
  if v18 < arrayLength(&results) {
    results[v18] = bitcast<vec4u>(vec4f(bitcast<vec3f>(shifted) * bitcast<f32>(middle.x),
        scalars.small + 1.0));
  }
  let product = vec3f(1.0, 2.0, -1.0)
      * mat4x3f(vec3f(matrices.columns_0_x, bitcast<f32>(matrices.columns_0_y),
          matrices.columns_0_w), vec3f(matrices.columns_1_x, bitcast<f32>(matrices.columns_1_y),
          matrices.columns_1_w), vec3f(matrices.columns_2_x, bitcast<f32>(matrices.columns_2_y),
          matrices.columns_2_w), vec3f(matrices.columns_3_x, bitcast<f32>(matrices.columns_3_y),
          matrices.columns_3_w));
  let product_2 = vec2f(1.0) * mat4x2f(matrices.rows_0.yz, matrices.rows_1.yz, matrices.rows_2.yz,
      bitcast<vec2f>(matrices.rows_3.yz));
  let v19 = v18 | 3u;
  if v19 < arrayLength(&results) { results[v19] = bitcast<vec4u>(product + product_2); }
}
