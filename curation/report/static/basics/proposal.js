// Where a line that has no times may be, judging by its neighbours.

import { around, lengthOf, middleOf, movedInto, spanOf, timesOf } from "./spans.js";

const MS_PER_LINE = 300;
const MS_PER_WORD = 300;
const PAUSE_MS = 500;
const LONGEST_HINT_MS = 30_000;

/**
 * `spanOfLine` gives a line's times or null. `hints` are spans that someone else has given the line, the best first.
 * Returns the proposed `span`, what it is `from`, and the `gap` between the nearest lines that have times.
 */
export function propose(lines, index, spanOfLine, hints, durationMs) {
  let first = index;
  let last = index;
  while (first > 0 && !spanOfLine(lines[first - 1])) first -= 1;
  while (last + 1 < lines.length && !spanOfLine(lines[last + 1])) last += 1;
  const before = first > 0 ? spanOfLine(lines[first - 1]) : null;
  const after = last + 1 < lines.length ? spanOfLine(lines[last + 1]) : null;
  const gapStart = before?.end_ms ?? 0;
  const gap = spanOf(gapStart, Math.max(gapStart, after?.start_ms ?? durationMs));

  // A line may overlap its neighbours, but it does not come before the one or after the other.
  const isInOrder = (hint) =>
    middleOf(hint) >= (before?.start_ms ?? 0) && middleOf(hint) <= (after?.end_ms ?? durationMs);
  const hint = hints.find((one) => lengthOf(one) > 0 && lengthOf(one) <= LONGEST_HINT_MS && isInOrder(one));
  if (hint) return { span: movedInto(timesOf(hint), durationMs), from: hint.name, gap };

  // The lines of the gap share it by their lengths. At an end of the transcript, they keep near their one neighbour.
  const shares = lines.slice(first, last + 1).map((line) => likelyLength(line) + PAUSE_MS);
  const neededMs = sum(shares);
  const room = { ...gap };
  if (after && !before) room.start_ms = Math.max(gap.start_ms, gap.end_ms - neededMs);
  if (before && !after) room.end_ms = Math.min(gap.end_ms, gap.start_ms + neededMs);
  const position = (sum(shares.slice(0, index - first)) + shares[index - first] / 2) / neededMs;
  const span = around(room.start_ms + position * lengthOf(room), likelyLength(lines[index]));
  return { span: movedInto(span, durationMs), from: "its neighbours", gap };
}

function likelyLength(line) {
  const words = line.text.split(/\s+/).filter((word) => /\p{L}/u.test(word));
  return Math.min(LONGEST_HINT_MS, MS_PER_LINE + MS_PER_WORD * Math.max(1, words.length));
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
