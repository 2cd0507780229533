// Direct3D's tessellator [11.7 of the Direct3D 11.3 functional specification]. A patch is prepared
// from the bits of its factors, and then gives any point or primitive by number, in constant time.
// Triangles are clockwise with U to the right and V down. tessellator_edges.wgsl explains
// divisions and partitionings.
//
// Points and triangles are numbered inside first. The boundary comes last, as a clockwise ring
// that starts at (0, 1), so that its sides are in the order of the edge factors.

// `edges` and `inside` hold divisions. A culled patch is all zeros.
struct d3d_tess_patch {
  edges: vec4u,
  inside: vec2u,
  points: u32,
  primitives: u32,
}

// The side that item `index` of a ring is on, and its number within that side.
fn d3d_tess_side(lengths: vec4u, index: u32) -> vec2u {
  let ends = vec3u(lengths.x, lengths.x + lengths.y, lengths.x + lengths.y + lengths.z);
  let passed = vec3u(vec3u(index) >= ends);
  return vec2u(passed.x + passed.y + passed.z, index - dot(passed, lengths.xyz));
}

// The number within a ring of a side's point `index`. The last side ends at the ring's first point.
fn d3d_tess_ring_point(segments: vec4u, side: u32, index: u32) -> u32 {
  let number = dot(segments.xyz, vec3u(vec3u(side) > vec3u(0u, 1u, 2u))) + index;
  return select(number, 0u, number == dot(segments, vec4u(1u)));
}

// Isolines

// The density is whole under every partitioning, and there is no line at V = 1 [11.7.8].
fn d3d_tess_isoline(density: u32, detail: u32, partitioning: u32) -> d3d_tess_patch {
  if d3d_tess_is_culled(vec2u(density, detail).xyxy) {
    return d3d_tess_patch();
  }
  let along = d3d_tess_divisions(vec4u(detail), partitioning).x;
  let across = d3d_tess_divisions(vec4u(density), 1u).x;
  let lines = across >> 16u;
  let segments = along >> 16u;
  return d3d_tess_patch(vec4u(), vec2u(along, across), lines * (segments + 1u), lines * segments);
}

fn d3d_tess_isoline_point(p: d3d_tess_patch, index: u32) -> vec2f {
  let per_line = (p.inside.x >> 16u) + 1u;
  let u = d3d_tess_location(p.inside.x, index % per_line);
  let v = d3d_tess_location(p.inside.y, index / per_line);
  return vec2f(vec2u(u, v)) * 0x1p-16f;
}

fn d3d_tess_isoline_primitive(p: d3d_tess_patch, index: u32) -> vec2u {
  return index + index / (p.inside.x >> 16u) + vec2u(0u, 1u);
}

// Quads: a grid, numbered row by row, in a frame.

// By Euler's formula, there are two triangles for each inner point and one for each on the
// boundary, less two.
fn d3d_tess_quad(edges: vec4u, inside: vec2u, partitioning: u32) -> d3d_tess_patch {
  if d3d_tess_is_culled(edges) {
    return d3d_tess_patch();
  }
  let outer = d3d_tess_divisions(edges, partitioning);
  let inner = d3d_tess_inside_divisions(inside, outer, partitioning);
  let boundary = dot(outer >> vec4u(16u), vec4u(1u));
  let grid = (inner >> vec2u(16u)) - 1u;
  let enclosed = grid.x * grid.y;
  return d3d_tess_patch(outer, inner, enclosed + boundary, 2u * enclosed + boundary - 2u);
}

fn d3d_tess_quad_point(p: d3d_tess_patch, index: u32) -> vec2f {
  let grid = (p.inside >> vec2u(16u)) - 1u;
  var divisions = p.inside;
  var steps: vec2u;
  if index < grid.x * grid.y {
    steps = vec2u(index % grid.x, index / grid.x) + 1u;
  } else {
    let at = d3d_tess_side(p.edges >> vec4u(16u), index - grid.x * grid.y);
    divisions = vec2u(p.edges[at.x]);
    steps = d3d_tess_around_grid(divisions >> vec2u(16u), at.x, at.y);
  }
  let u = d3d_tess_location(divisions.x, steps.x);
  let v = d3d_tess_location(divisions.y, steps.y);
  return vec2f(vec2u(u, v)) * 0x1p-16f;
}

// The column and row of point `index` on one side of a grid of `cells`, going clockwise.
fn d3d_tess_around_grid(cells: vec2u, side: u32, index: u32) -> vec2u {
  let near = select(vec2u(0u, cells.y - index), vec2u(index, 0u), (side & 1u) == 1u);
  return select(near, cells - near, side >= 2u);
}

fn d3d_tess_quad_primitive(p: d3d_tess_patch, index: u32) -> vec3u {
  if p.primitives == 2u {
    return vec3u(0u, index + 1u, index + 2u);
  }
  let cells = (p.inside >> vec2u(16u)) - 2u;
  let in_grid = 2u * cells.x * cells.y;
  if index < in_grid {
    return d3d_tess_grid_triangle(cells, index);
  }
  let segments = p.edges >> vec4u(16u);
  let at = d3d_tess_side(segments + cells.yxyx, index - in_grid);
  let side = at.x;
  let stitch = d3d_tess_stitch_rows(segments[side], cells[~side & 1u] + 2u, at.y);
  let boundary = (cells.x + 1u) * (cells.y + 1u);
  let strides = vec2u(1u, cells.x + 1u);
  return vec3u(
    boundary + d3d_tess_ring_point(segments, side, stitch.outer.x),
    select(
      dot(d3d_tess_around_grid(cells, side, stitch.inner.x), strides),
      boundary + d3d_tess_ring_point(segments, side, stitch.outer.y),
      stitch.is_on_outer,
    ),
    dot(d3d_tess_around_grid(cells, side, stitch.inner.y), strides),
  );
}

// A cell's diagonal points at the nearest corner of the patch. In a middle column it runs as at
// (0, 0), and in a middle row as at (1, 0), which makes the centre a Z [11.7.6].
fn d3d_tess_grid_triangle(cells: vec2u, index: u32) -> vec3u {
  let number = index / 2u;
  let cell = vec2u(number % cells.x, number / cells.x);
  let from_centre = vec2i(2u * cell + 1u) - vec2i(cells);
  let descends = from_centre.y != 0 && from_centre.x * from_centre.y >= 0;
  let below = cells.x + 1u;
  let upper = vec3u(0u, 1u, below + u32(descends));
  let lower = vec3u(u32(!descends), below + 1u, below);
  return number + cell.y + select(upper, lower, (index & 1u) == 1u);
}

// Triangles: concentric rings, numbered from the centre, each with two more segments a side than
// the one within. The first is a point or a lone triangle.

fn d3d_tess_triangle(edges: vec3u, inside: u32, partitioning: u32) -> d3d_tess_patch {
  if d3d_tess_is_culled(edges.xyzz) {
    return d3d_tess_patch();
  }
  let outer = vec4u(d3d_tess_divisions(edges.xyzz, partitioning).xyz, 0u);
  let inner = d3d_tess_inside_divisions(vec2u(inside), outer, partitioning);
  let boundary = dot(outer >> vec4u(16u), vec4u(1u));
  let enclosed = d3d_tess_points_within(inner.x >> 16u);
  return d3d_tess_patch(outer, inner, enclosed + boundary, 2u * enclosed + boundary - 2u);
}

// How many points are strictly within the ring that has `segments` a side.
fn d3d_tess_points_within(segments: u32) -> u32 {
  return select(3u * ((segments - 1u) * (segments - 1u) + 1u) / 4u, 0u, segments == 0u);
}

// The greatest `r` below 64 with `3 r r <= limit`. A ring's numbers grow as its size squared, so
// this finds the ring of a point or a triangle.
fn d3d_tess_root_of_third(limit: u32) -> u32 {
  var root = 0u;
  for (var bit = 32u; bit != 0u; bit >>= 1u) {
    let tried = root | bit;
    root = select(root, tried, 3u * tried * tried <= limit);
  }
  return root;
}

// The segments on each side of a ring. The outermost follows the edge factors instead.
fn d3d_tess_ring_sides(p: d3d_tess_patch, ring: u32) -> vec4u {
  return select(vec4u(vec3u(ring), 0u), p.edges >> vec4u(16u), ring == p.inside.x >> 16u);
}

// A ring that starts at `t` along the inside division stands `2t/3` in from the boundary.
fn d3d_tess_triangle_point(p: d3d_tess_patch, index: u32) -> vec2f {
  let outermost = p.inside.x >> 16u;
  let least = d3d_tess_root_of_third(4u * index);
  let ring = min(least + ((least ^ outermost) & 1u), outermost);
  if ring == 0u {
    return vec2f(0x5555) * 0x1p-16f;
  }
  let at = d3d_tess_side(d3d_tess_ring_sides(p, ring), index - d3d_tess_points_within(ring));
  let side = at.x;
  let depth = (outermost - ring) / 2u;
  let inset = (d3d_tess_location(p.inside.x, depth) * 0xaaaau + 0x8000u) >> 16u;
  let travelled = d3d_tess_location(select(p.inside.x, p.edges[side], depth == 0u), depth + at.y);
  let along = select(0x10000u - travelled, travelled, side == 1u) - (inset + 1u) / 2u;
  let v = vec3u(along, inset, 0x10000u - along - inset)[side];
  return vec2f(vec2u(select(along, inset, side == 0u), v)) * 0x1p-16f;
}

// A ring with `n` segments a side encloses `3 n n / 2` triangles, rounded down.
fn d3d_tess_triangle_primitive(p: d3d_tess_patch, index: u32) -> vec3u {
  let outermost = p.inside.x >> 16u;
  let least = d3d_tess_root_of_third(2u * index + 1u) + 1u;
  let ring = min(least + ((least ^ outermost) & 1u), outermost);
  if ring == 1u {
    return vec3u(0u, 1u, 2u);
  }
  let within = ring - 2u;
  let outer_sides = d3d_tess_ring_sides(p, ring);
  let inner_sides = vec4u(vec3u(within), 0u);
  let at = d3d_tess_side(outer_sides + inner_sides, index - 3u * within * within / 2u);
  let side = at.x;
  let stitch = d3d_tess_stitch_rows(outer_sides[side], ring, at.y);
  let outer_first = d3d_tess_points_within(ring);
  let inner_first = d3d_tess_points_within(within);
  return vec3u(
    outer_first + d3d_tess_ring_point(outer_sides, side, stitch.outer.x),
    select(
      inner_first + d3d_tess_ring_point(inner_sides, side, stitch.inner.x),
      outer_first + d3d_tess_ring_point(outer_sides, side, stitch.outer.y),
      stitch.is_on_outer,
    ),
    inner_first + d3d_tess_ring_point(inner_sides, side, stitch.inner.y),
  );
}
