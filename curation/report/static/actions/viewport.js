// Zooming and panning.

import { around, clamp, holds, lengthOf, middleOf, movedInto, shifted, spanOf, widened } from "../basics/spans.js";
import { positionMs } from "../sound/player.js";
import { changed, state } from "../state.js";
import { selectedSpan } from "./shown.js";

const CONTEXT_MS = 2000;
const SHORTEST_VIEW_MS = 200;
const LONGEST_VIEW_MS = 120_000;
const LONGEST_GAP_SHOWN_MS = 20_000;

/** A line's first viewport. For a proposed place, it takes in the neighbours if they are near. */
export function viewportFor({ span, gap }, recording) {
  const isGapShown = gap && lengthOf(gap) <= LONGEST_GAP_SHOWN_MS;
  const wanted = isGapShown ? spanOf(Math.min(gap.start_ms, span.start_ms), Math.max(gap.end_ms, span.end_ms)) : span;
  return allowed(widened(wanted, CONTEXT_MS), recording);
}

export function viewSpan(span) {
  setViewport(widened(span, CONTEXT_MS));
}

export function bringIntoView(span) {
  if (!holds(state.viewport, span)) viewSpan(span);
}

/** The fixed time keeps its place on the screen. By default it is the playhead or the line, if one is in view. */
export function zoom(factor, fixedMs = timeOfInterest()) {
  const { viewport } = state;
  const lengthMs = clamp(lengthOf(viewport) / factor, SHORTEST_VIEW_MS, LONGEST_VIEW_MS);
  const startMs = fixedMs - ((fixedMs - viewport.start_ms) * lengthMs) / lengthOf(viewport);
  setViewport(spanOf(startMs, startMs + lengthMs));
}

export function pan(shareOfView) {
  setViewport(shifted(state.viewport, shareOfView * lengthOf(state.viewport)));
}

export function centreOn(ms) {
  setViewport(around(ms, lengthOf(state.viewport)));
}

function timeOfInterest() {
  const isInView = (ms) => ms !== null && holds(state.viewport, spanOf(ms, ms));
  return [positionMs(), middleOf(selectedSpan())].find(isInView) ?? middleOf(state.viewport);
}

function setViewport(span) {
  state.viewport = allowed(span, state.line.recording);
  changed();
}

function allowed(span, recording) {
  const lengthMs = clamp(lengthOf(span), SHORTEST_VIEW_MS, LONGEST_VIEW_MS);
  return movedInto(around(middleOf(span), lengthMs), recording.lengthMs);
}
