// Playing spans of the selected line's recording, and keeping track of the playhead and of what has been heard.

import { lengthOf, overlapOf, spanOf } from "../basics/spans.js";
import { changed, complain } from "../state.js";
import { startPlayback } from "./playback.js";
import { FULL_SCALE, loadSamples } from "./samples.js";

const SPEEDS = [1, 0.75, 0.5];
const PATIENCE_MS = 3000;
const NO_SOUND = "The browser has not started the sound. Check that it has an output device and may play.";
const MOST_GAIN = 30;
const ENOUGH_HEARD = 0.8; // of a line. A listener often decides during its last syllable

export const player = { speed: 1, isLooping: false, isLouder: false };

let current = null; // {line, span, playback}, whose playback is null while the samples are loading
let cursorMs = null; // where the playhead rests
let heard = []; // the spans that have been played since the line was selected

export const isPlaying = () => current !== null;

/** Where the playhead is, or null if nothing has put it anywhere. */
export const positionMs = () => (current ? current.span.start_ms + (current.playback?.positionMs ?? 0) : cursorMs);

export async function play(line, span) {
  stop();
  const own = { line, span, playback: null };
  current = own;
  try {
    const samples = await loadSamples(line, span);
    if (own !== current) return;
    own.playback = startPlayback(player.isLouder ? amplified(samples) : samples, player, () => {
      heard.push(span);
      putPlayheadAt(span.end_ms);
    });
    const warning = setTimeout(() => own === current && complain(new Error(NO_SOUND)), PATIENCE_MS);
    await own.playback.started.finally(() => clearTimeout(warning));
  } catch (error) {
    if (own !== current) return;
    stop();
    complain(error);
  }
}

/** The playhead stays where the sound stopped. */
export function stop() {
  heard = allHeard();
  cursorMs = positionMs();
  current?.playback?.stop();
  current = null;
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

export function hasHeard(span) {
  return allHeard().some((part) => overlapOf(part, span) >= ENOUGH_HEARD * lengthOf(span));
}

export function toggleLoop() {
  heard = allHeard();
  player.isLooping = !player.isLooping;
  current?.playback?.setLooping(player.isLooping);
}

export function changeSpeed() {
  player.speed = SPEEDS[(SPEEDS.indexOf(player.speed) + 1) % SPEEDS.length];
  startAgain();
}

export function toggleLouder() {
  player.isLouder = !player.isLouder;
  startAgain();
}

function startAgain() {
  if (current) play(current.line, current.span);
}

function allHeard() {
  if (!current?.playback) return heard;
  const { span, playback } = current;
  return [...heard, spanOf(span.start_ms, span.start_ms + playback.furthestMs)];
}

function amplified(samples) {
  const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 1);
  const gain = Math.min(MOST_GAIN, (FULL_SCALE - 1) / peak);
  return samples.map((sample) => sample * gain);
}
