// The ways of playing the selected line.

import { clamp, cutTo, lengthOf, overlapOf, spanOf } from "../basics/spans.js";
import { post } from "../server.js";
import { hasHeard, isPlaying, play, player, positionMs, putPlayheadAt, stop } from "../sound/player.js";
import { state } from "../state.js";
import { select } from "./selecting.js";
import { selectedLine, selectedSpan } from "./shown.js";
import { bringIntoView, viewSpan } from "./viewport.js";

const EDGE_MS = 700;

export function playLine() {
  const span = selectedSpan();
  if (!overlapOf(span, state.viewport)) viewSpan(span);
  play(state.line, span);
}

export function playOrStop() {
  if (isPlaying()) stop();
  else playLine();
}

export function playView() {
  play(selectedLine(), state.viewport);
}

export function playFromPlayhead() {
  const line = selectedLine();
  const rest = spanOf(positionMs() ?? state.viewport.start_ms, state.viewport.end_ms);
  play(line, lengthOf(rest) > 0 && rest.start_ms >= state.viewport.start_ms ? rest : state.viewport);
}

export function playElsewhere(span) {
  const inRecording = cutTo(span, selectedLine().recording.lengthMs);
  if (lengthOf(inRecording) <= 0) throw new Error("Those times are no stretch of this recording.");
  bringIntoView(inRecording);
  play(state.line, inRecording);
}

/** After one edge has moved, the sound just inside it. After both have, or in a loop, the whole line. */
export function playMoved(edges) {
  const span = selectedSpan();
  const first = spanOf(span.start_ms, Math.min(span.end_ms, span.start_ms + EDGE_MS));
  const last = spanOf(Math.max(span.start_ms, span.end_ms - EDGE_MS), span.end_ms);
  if (player.isLooping || edges.length > 1) play(state.line, span);
  else play(state.line, edges[0] === "start_ms" ? first : last);
}

export function movePlayhead(shareOfView) {
  const fromMs = positionMs() ?? selectedSpan().start_ms;
  const { viewport } = state;
  putPlayheadAt(clamp(fromMs + shareOfView * lengthOf(viewport), viewport.start_ms, viewport.end_ms));
}

/** A verdict on a line that has not been heard would be false work. */
export function requireHeard() {
  if (hasHeard(selectedSpan())) return;
  if (!isPlaying()) playLine();
  throw new Error("Hear the line first, then press the key again.");
}

export async function lookForMediaAgain() {
  await post("list-media");
  await loadAgain();
}

/** Ask again for whatever of the selected line could not be loaded. */
export async function loadAgain() {
  state.soundAttempt += 1;
  if (state.lineProblem || (state.line && !state.details)) await select(state.selection);
}
