// The whole recording as a strip of its lines, with a frame round the part that is in view.

import { byId } from "../basics/dom.js";
import { lengthOf } from "../basics/spans.js";
import { editOf, spanAfterEdits, work } from "../saving/work.js";
import { state } from "../state.js";
import { cssPercent } from "./placing.js";

const COLOURS = { accepted: "#17703c", chosen: "#4f86d1", other: "#b4bdc6" };
const canvas = byId("strip-lines");
let drawn = {};

export function drawStrip() {
  const recording = state.line?.recording;
  byId("strip").style.visibility = recording ? "" : "hidden";
  if (!recording) return;
  byId("strip-view").style.left = cssPercent(state.viewport.start_ms / recording.lengthMs);
  byId("strip-view").style.width = cssPercent(lengthOf(state.viewport) / recording.lengthMs);

  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  if (drawn.recording === recording && drawn.revision === work.revision && drawn.width === width) return;
  drawn = { recording, revision: work.revision, width };
  drawLines(recording, width);
}

/** The chosen speakers' lines are in the upper half, and the others in the lower. */
function drawLines(recording, width) {
  const half = Math.round((canvas.clientHeight * devicePixelRatio) / 2);
  canvas.width = width;
  canvas.height = 2 * half;
  const pen = canvas.getContext("2d");
  const pixelsPerMs = width / recording.lengthMs;

  // A long recording has many lines in each column of pixels, so each column is painted only once.
  const rows = { upper: new Array(width), lower: new Array(width) };
  for (const line of recording.lines) {
    const span = spanAfterEdits(line);
    if (!span) continue;
    const row = line.isChosen ? rows.upper : rows.lower;
    const unreviewedColour = line.isChosen ? COLOURS.chosen : COLOURS.other;
    const colour = editOf(line) ? COLOURS.accepted : unreviewedColour;
    row.fill(colour, Math.floor(span.start_ms * pixelsPerMs), Math.ceil(span.end_ms * pixelsPerMs));
  }
  for (const [row, top] of [
    [rows.upper, 0],
    [rows.lower, half],
  ]) {
    row.forEach((colour, column) => {
      pen.fillStyle = colour;
      pen.fillRect(column, top, 1, half);
    });
  }
}
