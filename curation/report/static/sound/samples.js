// The sound of a recording. Only stretches of it are ever loaded, so a long one costs no more than a short one.

import { Cache } from "../basics/cache.js";
import { clamp, cutTo, holds, lengthOf, widened } from "../basics/spans.js";
import { getBytes } from "../server.js";

export const SAMPLE_RATE = 16_000;
export const FULL_SCALE = 32_768;
const SAMPLES_PER_MS = SAMPLE_RATE / 1000;
const LEAST_MARGIN_MS = 2000;
const MOST_MARGIN_MS = 30_000;
const stretches = new Cache(32);

/** The 16-bit samples of a span of the line's recording. A margin is loaded too, so that panning seldom waits. */
export async function loadSamples(line, span) {
  const margin = clamp(lengthOf(span) / 2, LEAST_MARGIN_MS, MOST_MARGIN_MS);
  const wanted = cutTo(widened(span, margin), Math.max(line.recording.lengthMs, span.end_ms));
  const known = stretches.keys().find((one) => one.recording === line.recording_id && holds(one, span));
  const stretch = known ?? { recording: line.recording_id, ...wanted };
  const samples = await stretches.get(stretch, async () => new Int16Array(await getBytes("audio", stretch)));
  const at = (ms) => (ms - stretch.start_ms) * SAMPLES_PER_MS;
  return samples.subarray(at(span.start_ms), at(span.end_ms));
}

export function floatsOf(samples) {
  const floats = new Float32Array(samples.length);
  for (let index = 0; index < samples.length; index += 1) floats[index] = samples[index] / FULL_SCALE;
  return floats;
}

export const forgetSamples = () => stretches.clear();
