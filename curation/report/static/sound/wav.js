// Samples as a file that the browser can play.

import { SAMPLE_RATE } from "./samples.js";

const text = (letters) => new TextEncoder().encode(letters);
const long = (value) => new Uint32Array([value]);
const short = (value) => new Uint16Array([value]);

export function wavOf(samples) {
  const bytesPerSample = samples.BYTES_PER_ELEMENT;
  const pcm = short(1);
  const mono = short(1);
  const rates = [long(SAMPLE_RATE), long(SAMPLE_RATE * bytesPerSample)];
  const format = new Blob([pcm, mono, ...rates, short(bytesPerSample), short(8 * bytesPerSample)]);
  const chunks = new Blob([
    text("WAVEfmt "),
    long(format.size),
    format,
    text("data"),
    long(samples.byteLength),
    samples,
  ]);
  return new Blob([text("RIFF"), long(chunks.size), chunks], { type: "audio/wav" });
}
