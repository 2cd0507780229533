struct Globals {
  target_: u32,
  filter_: u32,
}

struct Select {
  override_: u32,
  bitcast: u32,
}

struct _array {
  let_: u32,
  fn_: u32,
  x: u32,
  n: u32,
}

struct Select_2 {
  var_: _array,
  loop_: u32,
  u32: u32,
  type_: u32,
  type__2: u32,
  main_: u32,
  self_: u32,
}

struct D3d_udiv {
  v0: u32,
  v1: u32,
}

struct _array_2 {
  let_: u32,
  fn_: u32,
  x: u32,
  n: u32,
}

@group(0) @binding(0) var<uniform> globals: Globals;
@group(0) @binding(1) var<uniform> _select_2: Select_2;
@group(0) @binding(2) var<uniform> _select: Select;
@group(0) @binding(3) var<uniform> _d3d_udiv: D3d_udiv;
@group(0) @binding(32) var<storage> _min: array<u32>;
@group(0) @binding(33) var<storage> _vec4u: array<_array_2>;
@group(0) @binding(34) var<storage> _arrayLength: array<u32>;
@group(0) @binding(35) var<storage> _v2: array<u32>;
@group(0) @binding(36) var<storage> u0: array<u32>;
@group(0) @binding(37) var<storage> hidden: array<u32>;
@group(0) @binding(160) var<storage, read_write> main_2: array<vec4u>;

fn _min_at(i: u32) -> u32 {
  let length = arrayLength(&_min);
  return select(0u, _min[min(i, length - 1u)], i < length);
}

fn d3d_udiv(a: u32, b: u32) -> u32 {
  return select(a / b, 0xffffffffu, b == 0u);
}

fn _v2_at(i: u32) -> u32 {
  let length = arrayLength(&_v2);
  return select(0u, _v2[min(i, length - 1u)], i < length);
}

fn u0_at(i: u32) -> u32 {
  let length = arrayLength(&u0);
  return select(0u, u0[min(i, length - 1u)], i < length);
}

fn _arrayLength_at(i: u32) -> u32 {
  let length = arrayLength(&_arrayLength);
  return select(0u, _arrayLength[min(i, length - 1u)], i < length);
}

fn _vec4u_fn(i: u32) -> u32 {
  let length = arrayLength(&_vec4u);
  return select(0u, _vec4u[min(i, length - 1u)].fn_, i < length);
}

fn hidden_at(i: u32) -> u32 {
  let length = arrayLength(&hidden);
  return select(0u, hidden[min(i, length - 1u)], i < length);
}

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) thread_id: vec3u) {
  main_2[0] = vec4u(globals.target_, globals.filter_, _select.override_, _select.bitcast);
  if 1u < arrayLength(&main_2) {
    main_2[1u] = vec4u(_select_2.var_.let_, _select_2.var_.fn_, _select_2.var_.x, _select_2.var_.n);
  }
  if 2u < arrayLength(&main_2) {
    main_2[2u] = vec4u(_select_2.loop_, _select_2.u32, _select_2.type_, _select_2.type__2);
  }
  if 3u < arrayLength(&main_2) {
    main_2[3u] = vec4u(_select_2.main_, _select_2.self_, d3d_udiv(_d3d_udiv.v1, _d3d_udiv.v0),
        clamp(_min_at(thread_id.x), _d3d_udiv.v0, _d3d_udiv.v1));
  }
  if 4u < arrayLength(&main_2) {
    main_2[4u] = vec4u(_vec4u_fn(thread_id.x), _arrayLength_at((thread_id.x << 2u) >> 2u),
        u0_at(thread_id.x) + _v2_at(thread_id.x), hidden_at(thread_id.x));
  }
}
