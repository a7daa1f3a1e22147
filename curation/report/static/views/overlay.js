// What lies over the sound: the ruler, the line's span, the edges of its words, and the playhead.

import { shownTimes } from "../actions/shown.js";
import { byId, classes, element, fill } from "../basics/dom.js";
import { around, lengthOf } from "../basics/spans.js";
import { clock } from "../basics/wording.js";
import { editOf } from "../saving/work.js";
import { isPlaying, positionMs } from "../sound/player.js";
import { state } from "../state.js";
import { boxOf, cssPercent, shareAt } from "./placing.js";
import { shownWords } from "./words.js";

const TICK_STEPS_MS = [20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000];
const MOST_TICKS = 9;
const AUDIT_TOLERANCE_MS = 250;
const EDGE_OVERHANG = 0.1; // an edge that is out of view must not be drawn at the side of the track

let frame = null;

export function drawOverlay() {
  const { line, viewport } = state;
  byId("overlay").hidden = !line;
  fill(byId("ruler"), line && viewport, () => (line ? ticks() : []));
  if (!line) return;

  const times = shownTimes(line, state.details);
  const span = state.dragged ?? times.span;
  const verdict = state.tab === "review" && editOf(line)?.verdict;
  const refused = lengthOf(span) < state.overview.shortest_line_ms;
  const selection = byId("selection");
  selection.className = classes({ proposed: times.from, [verdict]: verdict, refused });
  Object.assign(selection.style, boxOf(span, EDGE_OVERHANG));

  const words = state.tab === "review" ? (shownWords() ?? []) : [];
  fill(byId("marks"), [state.tab, viewport, times.span, words], () =>
    state.tab === "audit" ? tolerances(times.span) : words.slice(1).map(wordEdge),
  );
  movePlayhead();
}

function ticks() {
  const { viewport } = state;
  const stepMs = TICK_STEPS_MS.find((step) => lengthOf(viewport) / step <= MOST_TICKS) ?? TICK_STEPS_MS.at(-1);
  const decimals = Math.max(0, 3 - Math.floor(Math.log10(stepMs)));
  const made = [];
  for (let ms = Math.ceil(viewport.start_ms / stepMs) * stepMs; ms < viewport.end_ms; ms += stepMs) {
    made.push(element("span", { className: "tick", style: { left: cssPercent(shareAt(ms)) } }, clock(ms, decimals)));
  }
  return made;
}

function wordEdge(word) {
  return element("div", { className: "word-edge", style: { left: cssPercent(shareAt(word.start_ms)) } });
}

function tolerances(span) {
  return [span.start_ms, span.end_ms].map((ms) =>
    element("div", { className: "tolerance", style: boxOf(around(ms, 2 * AUDIT_TOLERANCE_MS)) }),
  );
}

function movePlayhead() {
  const playhead = byId("playhead");
  const ms = state.line && positionMs();
  playhead.hidden = ms === null;
  playhead.classList.toggle("playing", isPlaying());
  if (ms !== null) playhead.style.translate = cssPercent(shareAt(ms));
  cancelAnimationFrame(frame);
  if (isPlaying()) frame = requestAnimationFrame(movePlayhead);
}
