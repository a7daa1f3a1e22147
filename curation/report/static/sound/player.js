// Playing a span. The browser is given just that span's samples, so it stops and loops exactly at the edges.

import { byId } from "../basics/dom.js";
import { lengthOf, overlapOf, spanOf } from "../basics/spans.js";
import { changed, complain } from "../state.js";
import { FULL_SCALE, loadSamples } from "./samples.js";
import { wavOf } from "./wav.js";

const SPEEDS = [1, 0.75, 0.5];
const MOST_GAIN = 30;
const ENOUGH_HEARD = 0.8; // of a line. A listener often decides during its last syllable
const audio = byId("player");

export const player = { speed: 1, isLooping: false, isLouder: false };

let playing = null; // the span that the audio element holds
let cursorMs = null; // where the playhead is when it holds none
let heard = []; // the spans of the selected line's recording that were played before this one
let request = 0; // a newer request to play or stop overrules one whose samples are still loading

for (const event of ["play", "pause", "ended"]) audio.addEventListener(event, changed);

export const isPlaying = () => playing !== null && !audio.paused;

/** Where the playhead is, or null if nothing has put it anywhere. */
export const positionMs = () => (playing ? playing.start_ms + 1000 * audio.currentTime : cursorMs);

export async function play(line, span) {
  stop();
  const own = request;
  try {
    const samples = await loadSamples(line, span);
    if (own !== request) return;
    URL.revokeObjectURL(audio.src);
    audio.src = URL.createObjectURL(wavOf(player.isLouder ? amplified(samples) : samples));
    audio.playbackRate = player.speed;
    playing = span;
    await audio.play();
  } catch (error) {
    if (own === request && error.name !== "AbortError") complain(error);
  }
}

/** The playhead stays where the sound stopped. */
export function stop() {
  request += 1;
  heard = allHeard();
  cursorMs = positionMs();
  playing = null;
  audio.pause();
  changed();
}

export function putPlayheadAt(ms) {
  stop();
  cursorMs = ms;
}

/** For a new selection, of which nothing has been heard. */
export function resetPlayer() {
  putPlayheadAt(null);
  heard = [];
}

/** Whether nearly all of the span has been played since the line was selected. */
export function hasHeard(span) {
  const enoughMs = ENOUGH_HEARD * lengthOf(span);
  return allHeard().some((part) => overlapOf(part, span) >= enoughMs);
}

export function toggleLoop() {
  player.isLooping = !player.isLooping;
  audio.loop = player.isLooping;
}

export function changeSpeed() {
  player.speed = SPEEDS[(SPEEDS.indexOf(player.speed) + 1) % SPEEDS.length];
  audio.playbackRate = player.speed;
}

function allHeard() {
  if (!playing || audio.played.length === 0) return heard;
  return [...heard, spanOf(playing.start_ms, playing.start_ms + 1000 * audio.played.end(0))];
}

function amplified(samples) {
  const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 1);
  const gain = Math.min(MOST_GAIN, (FULL_SCALE - 1) / peak);
  return samples.map((sample) => sample * gain);
}
