// Copies a draw's vertices into a form that WebGPU can fetch, where it cannot fetch the caller's: the
// draw runs past a buffer's end or starts before it, the layout breaks one of WebGPU's rules, or a
// Direct3D 9 shader reads integers as floats.
/** @import { Context } from "./context.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Range } from "./resources.js" */
/** @import { Fetched, VertexLayout } from "./vertices.js" */
import { ALL_ONES, aligned } from "./context.js";
import { asStorage, copyPadded } from "./copies.js";
import { KERNEL_THREADS, runKernel } from "./kernels.js";
import { asRange } from "./resources.js";
import { capacityOf, VertexBuffers } from "./vertices.js";

// How far below zero an indirect draw's baseVertex may go. The copy is sized before it is known.
const MOST_LEADING_VERTICES = 65536;
/** @type {Record<Fetched["rate"], number | undefined>} */
const INSTANCE_STEPS = { vertex: undefined, instance: 1, draw: 0 };

const COPY_ELEMENT = `
  struct Job {
    first: u32, step: u32, capacity: u32, start: u32, stride: u32, words: u32,
    count: u32, copy_start: u32, copy_stride: u32,
    integer_bytes: u32, is_signed: u32, // of each channel, where it becomes a float
  }
  @group(0) @binding(0) var<storage> job: Job;
  @group(0) @binding(1) var<storage> source: array<u32>;
  @group(0) @binding(2) var<storage, read_write> copy: array<u32>;

  @compute @workgroup_size(${KERNEL_THREADS})
  fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var row = thread.x; row < job.count; row += groups.x * ${KERNEL_THREADS}u) {
      // A negative index wraps round, and so is out of range as in Direct3D.
      let index = job.first + row / job.step;
      for (var part = 0u; part < job.words; part++) {
        var word = 0u;
        if index < job.capacity {
          let at = job.start + index * job.stride + part * select(job.integer_bytes, 4u, job.integer_bytes == 0u);
          let shift = at % 4u * 8u;
          word = source[at / 4u] >> shift;
          if shift != 0u { word |= source[at / 4u + 1u] << (32u - shift); }
        }
        if job.integer_bytes != 0u {
          let bits = 8u * job.integer_bytes;
          let signed = f32(extractBits(bitcast<i32>(word), 0u, bits));
          word = bitcast<u32>(select(f32(extractBits(word, 0u, bits)), signed, job.is_signed != 0u));
        }
        copy[(job.copy_start + row * job.copy_stride) / 4u + part] = word;
      }
    }
  }`;

export class Repacked extends VertexBuffers {
  /** @param {Fetched[]} elements @param {Record<Fetched["rate"], number>} counts how many the copies hold, whose buffers may be longer */
  constructor(elements, counts) {
    super(elements);
    this.counts = counts;
  }
}

/** How many words an element's copy has. @param {Fetched} element */
function wordsOf({ isConverted, channels, bytes }) {
  return isConverted ? channels : aligned(bytes, 4) / 4;
}

/**
 * Allocates room for the copies: one interleaved buffer for each rate.
 * @param {Context} context @param {VertexLayout} layout @param {number} vertices @param {number} instances
 */
export function repackedBuffers(context, layout, vertices, instances) {
  const counts = { vertex: vertices, instance: instances, draw: 1 };
  const elements = [...layout.elements];
  for (const rate of new Set(elements.map((each) => each.rate))) {
    const own = layout.elements.filter((each) => each.rate === rate);
    const stride = own.reduce((sum, each) => sum + 4 * wordsOf(each), 0);
    const buffer = context.scratch(`The copy of the data for each ${rate}`, stride * counts[rate]);
    const stream = { buffer, offset: 0, stride, instanceStep: INSTANCE_STEPS[rate] };
    let offset = 0;
    for (const each of own) {
      const format = each.isConverted ? `float32x${each.channels}`.replace("x1", "") : each.format;
      elements[elements.indexOf(each)] = { ...each, format, stream, offset };
      offset += 4 * wordsOf(each);
    }
  }
  return new Repacked(elements, counts);
}

/**
 * The vertices or the instances of a draw.
 * @typedef {object} Span
 * @property {number | Range} first a number, or the word on the GPU that holds it
 * @property {number} [count] unknown if indices or indirect arguments decide it
 */

/**
 * Gives buffers in which the draw's first vertex and first instance are at 0.
 * @param {Frame} frame @param {VertexLayout} layout @param {Span} vertices @param {Span} instances
 */
export function repack(frame, layout, vertices, instances) {
  /**
   * The rows to copy: the span's count, or else all that the buffers hold and one row of zeros.
   * @param {string} rate @param {Span} span
   */
  const countOf = (rate, { first, count }) => {
    const ends = layout.elements
      .filter((each) => each.rate === rate)
      .map((each) => capacityOf(each) * (each.stream.instanceStep ?? 1));
    const unknownLead = rate === "vertex" ? MOST_LEADING_VERTICES : 0;
    const lead = typeof first === "number" ? -first : unknownLead;
    return count ?? Math.max(Math.max(...ends) + lead, 0) + 1;
  };
  const counts = {
    vertex: countOf("vertex", vertices),
    instance: countOf("instance", instances),
    draw: 1,
  };
  const buffers = repackedBuffers(frame.context, layout, counts.vertex, counts.instance);
  layout.elements.forEach((element, index) => {
    const { name, rate, stream, offset, bytes } = element;
    const copy = buffers.elements[index];
    const first = stream.stride ? (rate === "vertex" ? vertices : instances).first : 0;
    const job = frame.upload([
      typeof first === "number" ? first : 0,
      (stream.instanceStep ?? 1) || ALL_ONES,
      capacityOf(element),
      stream.offset + offset,
      stream.stride,
      wordsOf(element),
      counts[rate],
      copy.offset,
      copy.stream.stride,
      element.isConverted ? bytes / element.channels : 0,
      Number(element.type === "i32"),
    ]);
    if (typeof first !== "number") copyPadded(frame, "indirect", first, { ...job, size: 4 });
    const source = asStorage(frame, `The buffer of ${name}`, stream.buffer);
    runKernel(frame, COPY_ELEMENT, [job, source, asRange(name, copy.stream.buffer)], counts[rate]);
  });
  return buffers;
}
