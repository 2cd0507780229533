struct Layer {
  size: vec2i,
  kernel: vec2i,
  stride: vec2i,
  padding: vec2i,
  dilation: vec2i,
  input_pairs: i32,
  output_pairs: u32,
  leak: f32,
}

@group(0) @binding(0) var<uniform> layer: Layer;
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var weights: texture_2d<f32>;
@group(0) @binding(3) var biases: texture_2d<f32>;

fn channels(x: i32, y: i32, pair: i32) -> vec2f {
  if x < 0 || x >= layer.size.x { return vec2f(); }
  let texel = textureLoad(image, vec2((x >> 1u) * layer.input_pairs + pair, y), 0);
  return select(texel.xy, texel.zw, (x & 1) != 0);
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let at = vec2u(position.xy);
  let pair = i32(at.x % layer.output_pairs);
  let corner = vec2i(vec2(at.x / layer.output_pairs * 2u, at.y)) * layer.stride - layer.padding;
  var sum = vec4f();
  for (var row = 0; row < layer.kernel.y; row++) {
    let y = corner.y + row * layer.dilation.y;
    if y < 0 || y >= layer.size.y { continue; }
    for (var column = 0; column < layer.kernel.x; column++) {
      let x = corner.x + column * layer.dilation.x;
      let tap = (row * layer.kernel.x + column) * layer.input_pairs;
      for (var source = 0; source < layer.input_pairs; source++) {
        let values = vec4(channels(x, y, source), channels(x + layer.stride.x, y, source));
        let weight = textureLoad(weights, vec2(pair, tap + source), 0);
        sum += values.xxzz * weight.xyxy + values.yyww * weight.zwzw;
      }
    }
  }
  let biased = sum + textureLoad(biases, vec2(pair, 0), 0).xyxy;
  return max(biased, biased * layer.leak);
}
