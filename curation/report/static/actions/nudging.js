// Moving edges with the keys. A run of presses is one move: it is undone as one, and refused as one.

import { lengthOf } from "../basics/spans.js";
import { isSame } from "../basics/values.js";
import { state } from "../state.js";
import { editHistory, retime } from "./editing.js";
import { playMoved } from "./listening.js";
import { selectedLine, selectedSpan } from "./shown.js";

const PAUSE_MS = 1000; // after a refusal, the presses that follow without such a pause are part of the refused move
const REFUSAL = "The move is refused, because the start would pass the end. The line has its earlier times.";

let run = null; // {line, edges, step}, whose step is the one that it has put into the history
let refused = null; // {line, edges, direction, at}

export function nudge(edges, byMs) {
  const line = selectedLine();
  const isOfTheseEdges = (move) => move?.line === line && isSame(move.edges, edges);
  const step = isOfTheseEdges(run) && run.step === editHistory.last ? run.step : null;
  const direction = Math.sign(byMs);
  const now = performance.now();

  const span = { ...selectedSpan() };
  for (const edge of edges) span[edge] += byMs;
  const isStillRefused = isOfTheseEdges(refused) && refused.direction === direction && now - refused.at < PAUSE_MS;
  if (isStillRefused || lengthOf(span) < state.overview.shortest_line_ms) {
    if (step) editHistory.takeBack();
    run = null;
    refused = { line, edges, direction, at: now };
    throw new Error(REFUSAL);
  }

  refused = null;
  run = { line, edges, step: retime(span, edges, step) };
  playMoved(edges);
}
