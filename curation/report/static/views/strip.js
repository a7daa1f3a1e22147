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
  const accepted = recording.lines.filter((line) => editOf(line));
  const layers = [
    [COLOURS.other, recording.lines.filter((line) => !line.isChosen)],
    [COLOURS.chosen, recording.lines.filter((line) => line.isChosen)],
    [COLOURS.accepted, accepted],
  ];
  for (const [colour, lines] of layers) {
    pen.fillStyle = colour;
    for (const line of lines) {
      const span = spanAfterEdits(line);
      if (!span) continue;
      pen.fillRect(
        span.start_ms * pixelsPerMs,
        line.isChosen ? 0 : half,
        Math.max(1, lengthOf(span) * pixelsPerMs),
        half,
      );
    }
  }
}
