// The one-dimensional part of Direct3D's tessellator: how a factor divides an edge, and how two
// divided rows are joined by triangles. tessellator.wgsl builds patches from these.
// Numbers in brackets are sections of the Direct3D 11.3 functional specification.
//
// Locations are 16.16 fixed point [11.7.14]. A division is a factor in the form that is used here:
// its number of segments in the high 16 bits, and in the low 16 how far the two newest segments
// have grown, or 0 if all are the same length.
//
// A partitioning is numbered as in DXBC: 1 integer, 2 pow2, 3 fractional_odd, 4 fractional_even.

// Zero, a negative number and NaN cull [11.7.12]. Bits, since WGSL may assume that there is no NaN.
fn d3d_tess_is_culled(factors: vec4u) -> bool {
  return any(factors - 1u >= vec4u(0x7f800000u));
}

// Clamps the bits of four floats, NaN to the lower bound, and rounds them: up to whole numbers, or
// to the nearest even 16.16 [11.7.11]. The hull shader itself rounds for pow2 [11.7.7.1].
fn d3d_tess_divisions(factors: vec4u, partitioning: u32) -> vec4u {
  let lowest = select(0x3f800000u, 0x40000000u, partitioning == 4u);
  let highest = select(0x42800000u, 0x427c0000u, partitioning == 3u);
  let positive = select(factors, vec4u(0u), factors > vec4u(0x7f800000u));
  let bits = clamp(positive, vec4u(lowest), vec4u(highest));
  let significand = (bits & vec4u(0x7fffffu)) | vec4u(0x800000u);
  let fraction_bits = 150u - (bits >> vec4u(23u));
  if partitioning < 3u {
    return (((significand - 1u) >> fraction_bits) + 1u) << vec4u(16u);
  }
  let dropped = fraction_bits - 16u;
  let bias = (vec4u(1u) << (dropped - 1u)) - 1u + ((significand >> dropped) & vec4u(1u));
  let rounded = (significand + bias) >> dropped;
  let odd = u32(partitioning == 3u);
  let pairs = (rounded + 1u + (odd << 16u)) >> vec4u(1u);
  let segments = 2u * ((pairs + 0xffffu) >> vec4u(16u)) - odd;
  return (segments << vec4u(16u)) | (pairs & vec4u(0xffffu));
}

// Once any factor divides, so must the inside, to give the edges a ring to join [11.7.11.3].
fn d3d_tess_inside_divisions(factors: vec2u, edges: vec4u, partitioning: u32) -> vec2u {
  let inside = d3d_tess_divisions(factors.xyxy, partitioning).xy;
  let undivided = inside == vec2u(0x10000u);
  if all(undivided) && all(edges <= vec4u(0x10000u)) {
    return inside;
  }
  return select(inside, vec2u(select(0x20000u, 0x30001u, partitioning == 3u)), undivided);
}

// Where point `index` lies, counting from 0 to the number of segments. It blends the uniform
// divisions with this many segments and with two fewer, in which the point that is splitting
// stands for two. The far half mirrors the near one, which keeps neighbours watertight [11.7.13].
fn d3d_tess_location(division: u32, index: u32) -> u32 {
  let segments = division >> 16u;
  let growth = division & 0xffffu;
  let near = min(index, segments - index);
  var location = near * ((0x10000u + segments / 2u) / segments);
  if growth != 0u {
    let fewer = segments - 2u;
    let pairs = fewer / 2u;
    let halved = pairs - (1u << firstLeadingBit(pairs | 1u));
    let splitting = select(2u * halved + 1u, 0u, pairs == 0u);
    let before = (near - u32(near > splitting)) * ((0x10000u + pairs) / fewer);
    location = (before * (0x10000u - growth) + location * growth + 0x8000u) >> 16u;
  }
  location = select(location, 0x10000u - location, near != index);
  return select(location, 0x8000u, 2u * index == segments);
}

// Half an edge gains segments as a ruler gains ticks: each is halved in turn, from the corner
// inwards, before any is halved again [11.7.5]. This is where segment `index` of `count` starts on
// a ruler 64 long.
fn d3d_tess_ruler_tick(count: u32, index: u32) -> u32 {
  let level = firstLeadingBit(count | 1u);
  let halves = 2u * (count - (1u << level));
  return (index + max(index, halves) - halves) << (5u - level);
}

// How many of `count` segments start before `tick` on that ruler.
fn d3d_tess_ruler_rank(count: u32, tick: u32) -> u32 {
  let level = firstLeadingBit(count | 1u);
  let halved = count - (1u << level);
  let scaled = tick << level;
  return min(count, min((scaled + 31u) >> 5u, ((scaled + 63u) >> 6u) + halved));
}

// A triangle between two rows: a segment of one, and a point of the other, given twice.
// Clockwise, it is `outer.x`, then `outer.y` or `inner.x`, then `inner.y`.
struct d3d_tess_stitch {
  is_on_outer: bool,
  outer: vec2u,
  inner: vec2u,
}

// Triangle `index` of the `outer + inner - 2` that join a row of `outer` segments to one of `inner`
// [11.7.6.2]. The inner row has lost its first and last segments to the adjoining sides, and its
// points are numbered from what is left. Where two segments start at the same tick the inner one
// goes first, which points the diagonal at the nearer corner [11.7.6].
fn d3d_tess_stitch_rows(outer: u32, inner: u32, index: u32) -> d3d_tess_stitch {
  let is_on_outer = index < outer;
  let own = select(inner, outer, is_on_outer);
  let other = select(outer, inner, is_on_outer);
  let segment = select(index - outer + 1u, index, is_on_outer);
  let near = min(segment, own - 1u - segment);
  let tick = d3d_tess_ruler_tick(own / 2u, near);
  let rank = d3d_tess_ruler_rank(other / 2u, tick + u32(is_on_outer));
  var apex = select(rank, other - rank, near != segment);
  if 2u * segment + 1u == own {
    apex = (other + u32(is_on_outer)) / 2u;
  }
  if is_on_outer {
    return d3d_tess_stitch(true, vec2u(segment, segment + 1u), vec2u(apex - 1u));
  }
  return d3d_tess_stitch(false, vec2u(apex), vec2u(segment, segment - 1u));
}
