// One playing of some samples. It is given only those of its span, so it stops and loops exactly at the edges.
//
// There are two kinds, with the same members. Web Audio starts at once and loops with no gap, but only an audio element
// can slow speech down and keep its pitch.

import { floatsOf, SAMPLE_RATE } from "./samples.js";
import { wavOf } from "./wav.js";

const context = new AudioContext({ sampleRate: SAMPLE_RATE });

/** `onEnd` is called when the last sample has been played. */
export function startPlayback(samples, { speed, isLooping }, onEnd) {
  const playback = speed === 1 ? new Direct(samples, onEnd) : new Slowed(samples, speed, onEnd);
  playback.setLooping(isLooping);
  return playback;
}

class Direct {
  #source;
  #startedAt;

  constructor(samples, onEnd) {
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: SAMPLE_RATE });
    buffer.copyToChannel(floatsOf(samples), 0);
    this.#source = new AudioBufferSourceNode(context, { buffer });
    this.#source.onended = onEnd;
    this.#source.connect(context.destination);
    this.#source.start();
    this.#startedAt = context.currentTime;
    this.started = context.resume();
  }

  /** How far into the samples the sound is that reaches the ear now. */
  get positionMs() {
    const lengthMs = 1000 * this.#source.buffer.duration;
    return this.#source.loop ? this.#elapsedMs % lengthMs : this.furthestMs;
  }

  get furthestMs() {
    return Math.min(this.#elapsedMs, 1000 * this.#source.buffer.duration);
  }

  get #elapsedMs() {
    return 1000 * Math.max(0, context.currentTime - this.#startedAt - (context.outputLatency ?? 0));
  }

  setLooping(isLooping) {
    // The time is counted from the start of the present round, which is the last if the loop is being turned off.
    this.#startedAt += (this.#elapsedMs - this.positionMs) / 1000;
    this.#source.loop = isLooping;
  }

  stop() {
    this.#source.onended = null;
    this.#source.stop();
  }
}

class Slowed {
  #audio;

  constructor(samples, speed, onEnd) {
    this.#audio = new Audio(URL.createObjectURL(wavOf(samples)));
    this.#audio.playbackRate = speed;
    this.#audio.onended = onEnd;
    this.started = this.#audio.play();
  }

  get positionMs() {
    return 1000 * this.#audio.currentTime;
  }

  get furthestMs() {
    return this.#audio.played.length > 0 ? 1000 * this.#audio.played.end(0) : 0;
  }

  setLooping(isLooping) {
    this.#audio.loop = isLooping;
  }

  stop() {
    this.#audio.onended = null;
    URL.revokeObjectURL(this.#audio.src);
    this.#audio.removeAttribute("src");
    this.#audio.load(); // which stops it, and frees its decoder
  }
}
