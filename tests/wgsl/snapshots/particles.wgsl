struct Particle {
  position: array<u32, 3>,
  id: u32,
  age: i32,
  velocity: array<u32, 3>,
  payload: u32,
  alive: u32,
  history_0: u32,
  history_1: u32,
  history_2: u32,
  turn_0: array<u32, 2>,
  turn_1: array<u32, 2>,
}

@group(0) @binding(32) var<storage> before: array<Particle>;
@group(0) @binding(160) var<storage, read_write> after: array<array<u32, 17>>;

fn before_payload(i: u32) -> u32 {
  let length = arrayLength(&before);
  return select(0u, before[min(i, length - 1u)].payload, i < length);
}

fn before_alive(i: u32) -> u32 {
  let length = arrayLength(&before);
  return select(0u, before[min(i, length - 1u)].alive, i < length);
}

fn before_history_0(i: u32) -> u32 {
  let length = arrayLength(&before);
  return select(0u, before[min(i, length - 1u)].history_0, i < length);
}

fn before_history_1(i: u32) -> u32 {
  let length = arrayLength(&before);
  return select(0u, before[min(i, length - 1u)].history_1, i < length);
}

fn before_position(i: u32) -> vec3u {
  if i < arrayLength(&before) { return vec3u(before[i].position[0], before[i].position[1], before[i].position[2]); }
  return vec3u();
}

fn before_id(i: u32) -> u32 {
  let length = arrayLength(&before);
  return select(0u, before[min(i, length - 1u)].id, i < length);
}

fn before_age(i: u32) -> i32 {
  let length = arrayLength(&before);
  return select(0, before[min(i, length - 1u)].age, i < length);
}

fn before_velocity(i: u32) -> vec3u {
  if i < arrayLength(&before) { return vec3u(before[i].velocity[0], before[i].velocity[1], before[i].velocity[2]); }
  return vec3u();
}

fn before_history_2(i: u32) -> u32 {
  let length = arrayLength(&before);
  return select(0u, before[min(i, length - 1u)].history_2, i < length);
}

fn before_turn_0(i: u32) -> vec2u {
  if i < arrayLength(&before) { return vec2u(before[i].turn_0[0], before[i].turn_0[1]); }
  return vec2u();
}

fn before_turn_1_x(i: u32) -> u32 {
  let length = arrayLength(&before);
  return select(0u, before[min(i, length - 1u)].turn_1[0], i < length);
}

fn before_turn_1_y(i: u32) -> u32 {
  let length = arrayLength(&before);
  return select(0u, before[min(i, length - 1u)].turn_1[1], i < length);
}

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) local_index: u32) {
  let v0 = before_payload(local_index);
  let v1 = before_history_0(local_index);
  let v2 = before_history_1(local_index);
  let v3 = before_position(local_index);
  let v4 = before_age(local_index);
  let v5 = before_velocity(local_index);
  let v6 = select(v3, bitcast<vec3u>(bitcast<vec3f>(v5) * 0.5 + bitcast<vec3f>(v3)),
      before_alive(local_index) != 0u);
  let v7 = before_id(local_index) + 1u;
  if local_index < arrayLength(&after) {
    after[local_index][0] = v6.x;
    after[local_index][1] = v6.y;
    after[local_index][2] = v6.z;
    after[local_index][3] = v7;
    after[local_index][4] = u32(v4 >> 1u);
    after[local_index][5] = v5.x;
    after[local_index][6] = v5.y;
    after[local_index][7] = v5.z;
    after[local_index][8] = v0;
    after[local_index][9] = 0u;
    after[local_index][10] = v1;
    after[local_index][11] = v2;
  }
  let v8 = before_turn_0(local_index);
  let v9 = before_turn_1_x(local_index);
  if local_index < arrayLength(&after) {
    after[local_index][12] = before_history_2(local_index);
    after[local_index][13] = v8.x;
    after[local_index][14] = v8.y;
    after[local_index][15] = v9;
    after[local_index][16] = before_turn_1_y(local_index);
    after[local_index][(((local_index % 3u) << 2u) + 40u) >> 2u] = v9;
  }
}
