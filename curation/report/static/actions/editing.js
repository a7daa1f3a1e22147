// Changing the selected line: accepting it, rejecting it, and giving it other times.

import { History } from "../basics/history.js";
import { lengthOf } from "../basics/spans.js";
import { isSame, isSameLine, keyOf } from "../basics/values.js";
import { clock, editText, parseTime } from "../basics/wording.js";
import { editOf, setEdit } from "../saving/work.js";
import { positionMs } from "../sound/player.js";
import { changed, say, state } from "../state.js";
import { playLine, playMoved, requireHeard } from "./listening.js";
import { openLine, stepOnward } from "./navigating.js";
import { drafts, opinionsOf, selectedLine, selectedSpan, shownTimes } from "./shown.js";
import { bringIntoView } from "./viewport.js";

export const BOTH_EDGES = ["start_ms", "end_ms"];
export const editHistory = new History();

export async function accept() {
  const edit = { verdict: "accept", ...selectedSpan() };
  requirePossible(selectedSpan());
  if (!isSame(editOf(state.line), edit)) requireHeard();
  await decide({ edit, draft: null });
}

export async function reject() {
  // Times that the listener had set stay on show, in case they change their mind.
  const wasRetimed = !isSame(selectedSpan(), state.line.span) && editOf(state.line)?.verdict === "accept";
  const draft = wasRetimed ? { span: selectedSpan(), from: "the times that were rejected", ownEdges: [] } : null;
  await decide({ edit: { verdict: "reject" }, draft });
}

/** If other times are being tried in place of accepted ones, only those go. */
export function clearEdit() {
  const line = selectedLine();
  const isTrying = drafts.has(keyOf(line)) && editOf(line)?.verdict === "accept";
  editHistory.apply(slotOf(line), { edit: isTrying ? editOf(line) : null, draft: null });
  bringIntoView(selectedSpan());
}

/**
 * Give the line a span, of which the listener has set these edges. That accepts the line, unless an edge is still only
 * a proposal. Returns the step of the history.
 */
export function retime(span, edges, joinTo = null) {
  const line = selectedLine();
  requirePossible(span);
  const shown = shownTimes(line, state.details);
  const ownEdges = BOTH_EDGES.filter((edge) => !shown.from || edges.includes(edge) || shown.ownEdges?.includes(edge));
  if (ownEdges.length < BOTH_EDGES.length) {
    say("This is not saved until you set the other edge, or accept it.");
    return editHistory.apply(slotOf(line), { edit: editOf(line), draft: { span, from: shown.from, ownEdges } }, joinTo);
  }
  const edit = { verdict: "accept", ...span };
  say(`The line is ${editText(edit)}.`);
  return editHistory.apply(slotOf(line), { edit, draft: null }, joinTo);
}

export function setEdgeAtPlayhead(edge) {
  if (positionMs() === null) throw new Error("Click the waveform, or play and stop, to place the playhead first.");
  setEdges({ [edge]: Math.round(positionMs()) });
}

/** `texts` has what was typed for one edge or for both. */
export function setTypedTimes(texts) {
  const times = {};
  for (const [edge, text] of Object.entries(texts)) {
    times[edge] = parseTime(text);
    if (times[edge] === null) throw new Error(`"${text}" is not a time. Type seconds, such as 62.35, or 1:02.35.`);
  }
  setEdges(times);
}

/** Propose the times of the bullet or of a vote. They are saved once they are heard and accepted. */
export function tryOpinion(position) {
  const line = selectedLine();
  const opinion = opinionsOf(line, state.details)[position];
  if (!opinion?.span) throw new Error(`Row ${position + 1} has no times for this line.`);
  requirePossible(opinion.span);
  const draft = { span: opinion.span, from: opinion.description, ownEdges: [] };
  editHistory.apply(slotOf(line), { edit: editOf(line), draft });
  bringIntoView(opinion.span);
  playLine();
}

function setEdges(times) {
  retime({ ...selectedSpan(), ...times }, Object.keys(times));
  const isOutOfView = (ms) => ms < state.viewport.start_ms || ms > state.viewport.end_ms;
  if (Object.values(times).some(isOutOfView)) bringIntoView(selectedSpan());
  playMoved(Object.keys(times));
}

async function decide(value) {
  const { line } = state;
  editHistory.apply(slotOf(line), value);
  say(`"${line.text}" is ${editText(value.edit)}.`);
  await stepOnward();
}

function requirePossible(span) {
  const shortestMs = state.overview.shortest_line_ms;
  const { lengthMs } = state.line.recording;
  if (lengthOf(span) < shortestMs) {
    throw new Error(`The times are refused, because the start must be at least ${shortestMs} ms before the end.`);
  }
  if (span.start_ms < 0 || span.end_ms > lengthMs) {
    throw new Error(`The times are refused, because the recording runs from ${clock(0)} to ${clock(lengthMs)}.`);
  }
}

/** A line's edit and its draft, as the history sets them. */
function slotOf(line) {
  const { list } = state;
  return {
    get: () => ({ edit: editOf(line), draft: drafts.get(keyOf(line)) ?? null }),
    set({ edit, draft }) {
      if (draft) drafts.set(keyOf(line), draft);
      else drafts.delete(keyOf(line));
      if (!isSame(edit, editOf(line))) setEdit(line, edit);
      changed();
    },
    async show() {
      if (isSameLine(line, state.line)) bringIntoView(selectedSpan());
      else await openLine(line, list, { isPlayed: false });
    },
    describe: () => `"${line.text}" is now ${editText(editOf(line))}.`,
  };
}
