const PI = 3.14159265;

struct Light { position: vec3f, range: f32, color: vec3f, intensity: f32 }

struct Scene {
  screen_to_world: mat4x4f,
  world_to_shadow: mat4x4f,
  eye: vec3f,
  light_count: u32,
  to_sun: vec3f,
  shadow_texel: f32,
  sun_color: vec3f,
  exposure: f32,
  pixel_size: vec2f,
  lights: array<Light, 16>,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var albedo_metal: texture_2d<f32>;
@group(0) @binding(2) var normal_roughness: texture_2d<f32>;
@group(0) @binding(3) var depths: texture_2d<f32>;
@group(0) @binding(4) var shadow_map: texture_depth_2d;
@group(0) @binding(5) var nearest: sampler;
@group(0) @binding(6) var nearer: sampler_comparison;

fn reflected(albedo: vec3f, metal: f32, roughness: f32, n: vec3f, v: vec3f, l: vec3f) -> vec3f {
  let h = normalize(v + l);
  let nl = saturate(dot(n, l));
  let nv = saturate(dot(n, v));
  let nh = saturate(dot(n, h));
  let alpha = roughness * roughness;
  let spread = nh * nh * (alpha * alpha - 1.0) + 1.0;
  let distribution = alpha * alpha / (PI * spread * spread);
  let visibility = 0.25 / (mix(nl, 1.0, alpha / 2.0) * mix(nv, 1.0, alpha / 2.0));
  let grazing = 1.0 - saturate(dot(v, h));
  let squared = grazing * grazing;
  let fresnel = mix(mix(vec3(0.04), albedo, metal), vec3(1.0), squared * squared * grazing);
  let diffuse = (1.0 - fresnel) * ((1.0 - metal) / PI) * albedo;
  return (diffuse + fresnel * (distribution * visibility)) * nl;
}

fn sunlight(world: vec3f) -> f32 {
  let at = (scene.world_to_shadow * vec4(world, 1.0)).xyz;
  var lit = 0.0;
  for (var y = -1; y <= 1; y++) {
    for (var x = -1; x <= 1; x++) {
      let uv = at.xy + vec2f(vec2(x, y)) * scene.shadow_texel;
      lit += textureSampleCompareLevel(shadow_map, nearer, uv, at.z);
    }
  }
  return lit / 9.0;
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let uv = position.xy * scene.pixel_size;
  let base = textureSample(albedo_metal, nearest, uv);
  let surface = textureSample(normal_roughness, nearest, uv);
  let projected = scene.screen_to_world * vec4(uv, textureSample(depths, nearest, uv).x, 1.0);
  let world = projected.xyz / projected.w;
  let albedo = pow(base.rgb, vec3(2.2));
  let n = normalize(surface.xyz * 2.0 - 1.0);
  let v = normalize(scene.eye - world);

  let sun = scene.sun_color * sunlight(world);
  var color = reflected(albedo, base.a, surface.a, n, v, scene.to_sun) * sun;
  for (var i = 0u; i < scene.light_count; i++) {
    let light = scene.lights[i];
    let offset = light.position - world;
    let squared = dot(offset, offset);
    let window = saturate(1.0 - squared / (light.range * light.range));
    let radiance = light.color * (light.intensity * window * window / squared);
    color += reflected(albedo, base.a, surface.a, n, v, offset * inverseSqrt(squared)) * radiance;
  }
  color *= scene.exposure;
  return vec4(color / (1.0 + color), 1.0);
}
