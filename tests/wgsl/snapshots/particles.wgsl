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

fn before_at(i: u32) -> Particle {
  if i < arrayLength(&before) { return before[i]; }
  return Particle();
}

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) local_index: u32) {
  let v0 = before_at(local_index);
  let v1 = vec3u(v0.position[0], v0.position[1], v0.position[2]);
  let v2 = vec3u(v0.velocity[0], v0.velocity[1], v0.velocity[2]);
  let v3 = select(v1, bitcast<vec3u>(bitcast<vec3f>(v2) * 0.5 + bitcast<vec3f>(v1)),
      v0.alive != 0u);
  if local_index < arrayLength(&after) {
    after[local_index][0] = v3.x;
    after[local_index][1] = v3.y;
    after[local_index][2] = v3.z;
    after[local_index][3] = v0.id + 1u;
    after[local_index][4] = u32(v0.age >> 1u);
    after[local_index][5] = v2.x;
    after[local_index][6] = v2.y;
    after[local_index][7] = v2.z;
    after[local_index][8] = v0.payload;
    after[local_index][9] = 0u;
    after[local_index][10] = v0.history_0;
    after[local_index][11] = v0.history_1;
    after[local_index][12] = v0.history_2;
    after[local_index][13] = vec2u(v0.turn_0[0], v0.turn_0[1]).x;
    after[local_index][14] = vec2u(v0.turn_0[0], v0.turn_0[1]).y;
    after[local_index][15] = v0.turn_1[0];
    after[local_index][16] = v0.turn_1[1];
    after[local_index][(((local_index % 3u) << 2u) + 40u) >> 2u] = v0.turn_1[0];
  }
}
