// What samplers do unseen, and the sampler states that WebGPU lacks.

// From derivatives in texels. The floor keeps log2 finite where the coordinates do not change.
fn d3d_lod(dx: vec3f, dy: vec3f) -> f32 {
  return 0.5 * log2(max(max(dot(dx, dx), dot(dy, dy)), 0x1p-126f));
}

// The derivative of a cube face's coordinates, which run from 0 to 1, from that of the direction.
fn d3d_slope_on_face(direction: vec3f, slope: vec3f) -> vec3f {
  let size = abs(direction);
  let axis = select(select(0, 1, size.y >= size.x), 2, size.z >= max(size.x, size.y));
  return (slope - direction * (slope[axis] / direction[axis])) * (0.5 / size[axis]);
}

// Some drivers give every thread the size of one thread's level, when asked for it directly.
fn d3d_mip_size(size: vecNu, level: u32) -> vecNu {
  return max(size >> vecNu(level), vecNu(1u));
}

fn d3d_clamp_lod(lod: f32, levels: u32) -> f32 {
  return clamp(lod, 0.0, f32(levels - 1u));
}

fn d3d_nearest_level(lod: f32, levels: u32) -> u32 {
  return u32(d3d_clamp_lod(lod, levels) + 0.5);
}

// Only the low six bits of an offset count, as a signed number.
fn d3d_move_gather(uv: vec2f, offset: vec2i, size: vec2f) -> vec2f {
  return uv + vec2f(extractBits(offset, 0u, 6u)) / size;
}

// The standard pattern of four samples, from the pixel's centre. A lone sample is at the centre.
fn d3d_samplepos(index: u32, count: u32) -> vec2f {
  if count != 4u || index >= 4u { return vec2f(); }
  return vec2f(vec4f(-2.0, 6.0, -6.0, 2.0)[index], vec4f(-6.0, -2.0, 2.0, 6.0)[index]) / 16.0;
}

// How much of a linear filter's weight falls on the texture, along each axis.
fn d3d_share_inside(x: vecNf, size: vecNf) -> vecNf {
  return saturate(min(x, 1.0 - x) * size + 0.5);
}

fn d3d_is_inside(x: vecNf, end: vecNf) -> vecNb {
  return (x >= vecNf(0.0)) & (x < end);
}

// Texel formats.

// Rounds half away from zero, and makes NaN 0.
fn d3d_to_snorm(x: vecNf, most: vecNf) -> vecNi {
  let size = vecNi(d3d_exact_saturate(abs(x)) * most + 0.5);
  return select(size, -size, x < vecNf(0.0));
}

// The floats of R11G11B10 are halves with no sign and fewer digits. NaN stays NaN.
fn d3d_to_ufloat(x: vec3f) -> vec3u {
  let half = vec3u(d3d_f32tof16(x.x), d3d_f32tof16(x.y), d3d_f32tof16(x.z));
  let is_negative = (half >= vec3u(0x8000u)) & (half <= vec3u(0xfc00u));
  return select((half & vec3u(0x7fffu)) >> vec3u(4u, 4u, 5u), vec3u(), is_negative);
}

fn d3d_truncate_ufloat(x: vec4f) -> vec4f {
  let half = d3d_to_ufloat(x.xyz) << vec3u(4u, 4u, 5u);
  return vec4f(d3d_f16tof32(half.x), d3d_f16tof32(half.y), d3d_f16tof32(half.z), 1.0);
}
