// Unsigned integers of 64 bits (vec2u) and 128 bits (vec4u), low word first, for doubles.
// A sticky shift sets the result's lowest bit if it drops any set bit, which is all rounding needs.

fn d3d_u64_less(a: vec2u, b: vec2u) -> bool {
  return select(a.y < b.y, a.x < b.x, a.y == b.y);
}

fn d3d_u64_add(a: vec2u, b: vec2u) -> vec2u {
  return a + b + vec2u(0u, u32(a.x + b.x < a.x));
}

fn d3d_u64_sub(a: vec2u, b: vec2u) -> vec2u {
  return a - b - vec2u(0u, u32(a.x < b.x));
}

fn d3d_u64_leading_zeros(a: vec2u) -> u32 {
  return select(countLeadingZeros(a.y), 32u + countLeadingZeros(a.x), a.y == 0u);
}

// The count is below 64. The spill takes two shifts, since one of 32 would shift by 0.
fn d3d_u64_shl(a: vec2u, count: u32) -> vec2u {
  let words = select(a, vec2u(0u, a.x), count >= 32u);
  let bits = count % 32u;
  return (words << vec2u(bits)) | vec2u(0u, (words.x >> 1u) >> (31u - bits));
}

// Shifting by 63 leaves only whether any bit was set, as every longer shift would.
fn d3d_u64_shr_sticky(a: vec2u, count: u32) -> vec2u {
  let words = select(vec3u(0u, a), vec3u(a, 0u), count >= 32u);
  let bits = min(count, 63u) % 32u;
  let spill = (words.yz << vec2u(1u)) << vec2u(31u - bits);
  return (words.yz >> vec2u(bits)) | vec2u(spill.y | u32((words.x | spill.x) != 0u), 0u);
}

fn d3d_u64_product(a: u32, b: u32) -> vec2u {
  return vec2u(a * b, d3d_umul_hi(a, b));
}

fn d3d_u128_add(a: vec4u, b: vec4u) -> vec4u {
  let low = d3d_u64_add(a.xy, b.xy);
  let carry = vec2u(u32(d3d_u64_less(low, a.xy)), 0u);
  return vec4u(low, d3d_u64_add(d3d_u64_add(a.zw, b.zw), carry));
}

fn d3d_u128_negate(a: vec4u) -> vec4u {
  return d3d_u128_add(~a, vec4u(1u, 0u, 0u, 0u));
}

// Both factors are below 2^63, so the two middle terms add without overflow.
fn d3d_u128_product(a: vec2u, b: vec2u) -> vec4u {
  let outer = vec4u(d3d_u64_product(a.x, b.x), d3d_u64_product(a.y, b.y));
  let middle = d3d_u64_add(d3d_u64_product(a.x, b.y), d3d_u64_product(a.y, b.x));
  return d3d_u128_add(outer, vec4u(0u, middle, 0u));
}

fn d3d_u128_shr_sticky(a: vec4u, count: u32) -> vec4u {
  var words = a;
  var lost = 0u;
  for (var left = min(count / 32u, 4u); left > 0u; left--) {
    lost |= words.x;
    words = vec4u(words.yzw, 0u);
  }
  let bits = count % 32u;
  let spill = (words << vec4u(1u)) << vec4u(31u - bits);
  return (words >> vec4u(bits)) | vec4u(spill.y | u32((lost | spill.x) != 0u), spill.zw, 0u);
}
