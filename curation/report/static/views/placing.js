// Between times and places on the tracks, all of which show the viewport.

import { lengthOf } from "../basics/spans.js";
import { state } from "../state.js";

/** 0 at the left of a track, and 1 at its right. */
export const shareAt = (ms) => (ms - state.viewport.start_ms) / lengthOf(state.viewport);

export const cssPercent = (share) => `${100 * share}%`;

/** The style of a box for a span. It is cut off just outside the track, so that its text stays in view. */
export function boxOf(span, overhang = 0) {
  const left = Math.max(-overhang, shareAt(span.start_ms));
  const right = Math.min(1 + overhang, shareAt(span.end_ms));
  return { left: cssPercent(left), width: cssPercent(Math.max(0, right - left)) };
}

/** Where the pointer is along an element, from 0 to 1. */
export function shareUnder(event, track) {
  const { left, width } = track.getBoundingClientRect();
  return (event.clientX - left) / width;
}

export const timeUnder = (event, track) =>
  state.viewport.start_ms + shareUnder(event, track) * lengthOf(state.viewport);
