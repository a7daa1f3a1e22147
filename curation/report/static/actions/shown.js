// The times that the editor shows for a line, which are not always ones that the line has.

import { propose } from "../basics/proposal.js";
import { timesOf } from "../basics/spans.js";
import { keyOf } from "../basics/values.js";
import { editOf, misfitsOf, spanAfterEdits } from "../saving/work.js";
import { state } from "../state.js";

/** For each line's key, times that are being tried and are not saved: {span, from, ownEdges}.
 *  The own edges are those that the listener has set. */
export const drafts = new Map();

/** Whether the listener has set one edge of a proposal, which is work that is not saved. */
export const isHalfSet = (draft) => draft !== undefined && draft.ownEdges.length > 0;

/** The `span`, and if the line does not have those times, what they are proposed `from`. */
export function shownTimes(line, details) {
  if (state.tab === "audit") return { span: timesOf(state.audit.sample[state.auditPosition]), from: null };
  const draft = drafts.get(keyOf(line));
  if (draft) return draft;
  const span = spanAfterEdits(line);
  if (span) return { span, from: null };
  if (line.span && editOf(line)) return { span: line.span, from: "the times that were rejected" };
  const hints = opinionsOf(line, details).filter((opinion) => opinion.span);
  const spans = hints.map((hint) => ({ ...hint.span, name: hint.description }));
  return propose(line.recording.lines, line.utterance_index, spanAfterEdits, spans, line.recording.lengthMs);
}

/** The selected line, or an error that says why there is none. */
export function selectedLine() {
  if (!state.line) throw new Error(state.lineProblem ?? "No line is selected.");
  return state.line;
}

export const selectedSpan = () => shownTimes(selectedLine(), state.details).span;

/** Where others have put the line. An opinion's `span` is null if it has not put the line anywhere. */
export function opinionsOf(line, details) {
  const opinions = [{ name: "bullet", description: "its bullet", span: line.bullet }];
  for (const model of state.overview.voters) {
    const vote = details?.votes.find((one) => one.model === model);
    opinions.push({ name: model, description: `the vote of ${model}`, span: vote ? timesOf(vote) : null });
  }
  for (const misfit of misfitsOf(line).filter((one) => one.value.verdict === "accept")) {
    opinions.push({ name: "old edit", description: "the old edit", span: timesOf(misfit.value) });
  }
  return opinions;
}
