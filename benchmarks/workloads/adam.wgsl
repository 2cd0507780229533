struct Step { decay: vec2f, correction: vec2f, rate: f32, epsilon: f32, count: u32 }
struct Moments { mean: vec4f, square: vec4f }

@group(0) @binding(0) var<uniform> step: Step;
@group(0) @binding(1) var<storage> gradients: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> moments: array<Moments>;
@group(0) @binding(3) var<storage, read_write> parameters: array<vec4f>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  if i >= step.count { return; }
  let gradient = gradients[i];
  var m = moments[i];
  m.mean = mix(gradient, m.mean, step.decay.x);
  m.square = mix(gradient * gradient, m.square, step.decay.y);
  moments[i] = m;
  let spread = sqrt(m.square * step.correction.y) + step.epsilon;
  parameters[i] -= step.rate * step.correction.x * m.mean / spread;
}
