// Stretches of a recording, as {start_ms, end_ms}.

export const spanOf = (startMs, endMs) => ({ start_ms: Math.round(startMs), end_ms: Math.round(endMs) });
export const timesOf = (thing) => spanOf(thing.start_ms, thing.end_ms);
export const lengthOf = (span) => span.end_ms - span.start_ms;
export const middleOf = (span) => (span.start_ms + span.end_ms) / 2;
export const shifted = (span, byMs) => spanOf(span.start_ms + byMs, span.end_ms + byMs);
export const widened = (span, byMs) => spanOf(span.start_ms - byMs, span.end_ms + byMs);
export const around = (middleMs, lengthMs) => spanOf(middleMs - lengthMs / 2, middleMs + lengthMs / 2);
export const holds = (outer, inner) => outer.start_ms <= inner.start_ms && inner.end_ms <= outer.end_ms;
export const overlapOf = (a, b) => Math.max(0, Math.min(a.end_ms, b.end_ms) - Math.max(a.start_ms, b.start_ms));
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** The part of a span that is within a recording of this length. */
export const cutTo = (span, durationMs) => spanOf(Math.max(0, span.start_ms), Math.min(durationMs, span.end_ms));

/** A span that is moved, and only then cut, so that it is within a recording of this length. */
export function movedInto(span, durationMs) {
  const start = clamp(span.start_ms, 0, durationMs - lengthOf(span));
  return cutTo(shifted(span, start - span.start_ms), durationMs);
}
