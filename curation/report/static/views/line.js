// The selected line in words: its text, its times, and what is known of it.

import { act } from "../actions/acting.js";
import { linesHeard, VERDICT_NAMES } from "../actions/auditing.js";
import { BOTH_EDGES, setTypedTimes } from "../actions/editing.js";
import { shownTimes } from "../actions/shown.js";
import { byId, element, fill, setText } from "../basics/dom.js";
import { lengthOf, overlapOf } from "../basics/spans.js";
import { clock, editText, seconds, textOf } from "../basics/wording.js";
import { sync } from "../saving/syncing.js";
import { editOf, isUnsaved, misfitsOf, spanAfterEdits, verdictAt } from "../saving/work.js";
import { changed, state } from "../state.js";
import { FIRST_CLIP_STAGE } from "./stages.js";

const NOTABLE_OVERLAP_MS = 100;
const typedIn = new Set(); // the edges whose fields hold text that has not been taken yet

export function drawLine() {
  const { line, notice } = state;
  const times = line && shownTimes(line, state.details);
  fill(byId("text"), line && [line.speaker, line.text], () =>
    line ? [element("b", {}, line.speaker), textOf(line)] : [],
  );
  const facts = line ? (state.tab === "audit" ? auditFacts() : reviewFacts(line, times)) : [];
  fill(byId("facts"), facts, () => facts.map(([text, kind]) => (kind ? badge(text, kind) : `${text} `)));

  const span = state.dragged ?? times?.span;
  for (const edge of BOTH_EDGES) {
    const field = byId(edge);
    const text = span ? clock(span[edge]) : "";
    field.readOnly = !line || state.tab === "audit";
    if (!typedIn.has(edge) && field.value !== text) field.value = text;
  }
  setText(byId("length"), span ? seconds(lengthOf(span)) : "");
  setText(byId("notice"), notice?.text ?? "");
  byId("notice").classList.toggle("problem", Boolean(notice?.isProblem));
}

const badge = (text, kind) => element("span", { className: `badge ${kind}` }, text);

/** Each fact is a sentence, or a word and the kind of its badge. */
function reviewFacts(line, times) {
  const edit = editOf(line);
  const facts = [];
  if (edit) facts.push([edit.verdict === "accept" ? "accepted" : "rejected", edit.verdict]);
  if (isUnsaved(line) && sync.problem) facts.push(["unsaved", "unsaved"]);
  if (times.from) {
    facts.push(["proposed", "warning"], [`These times come from ${times.from}. Accept them, or set both edges.`]);
  }
  if (state.details) facts.push(...releaseFacts(line, state.details, edit));
  for (const misfit of misfitsOf(line)) {
    const sentence = `When a line here read "${misfit.text ?? ""}", it was ${editText(misfit.value)}.`;
    facts.push(["edit not applied", "warning"], [`${sentence} Now ${misfit.problem}.`]);
  }
  const overlapped = edit?.verdict === "accept" && ownOverlappedLine(line, times.span);
  if (overlapped) facts.push([`overlaps line ${overlapped.utterance_index} of the same speaker`, "warning"]);
  return facts;
}

function releaseFacts(line, details, edit) {
  const config = state.overview.configs[details.stage - FIRST_CLIP_STAGE];
  const parts = [details.status];
  if (details.confidence !== null) parts.push(`confidence ${details.confidence.toFixed(2)}`);
  if (config) parts.push(`in a clip of ${config.name}`);
  if (details.reason) parts.push(`left out (${details.reason})`);
  if (!line.isChosen) parts.push("not a line that clips are made of");
  const wasEdited = details.status === "reviewed" || details.reason === "rejected by a listener";
  const facts = [[`In this release: ${parts.join(", ")}.`]];
  if (wasEdited && !edit) facts.push(["Its edit is taken back, so the next release will align it afresh."]);
  return facts;
}

function ownOverlappedLine(line, span) {
  return line.recording.lines.find((other) => {
    const otherSpan = other !== line && other.speaker === line.speaker && spanAfterEdits(other);
    return otherSpan && overlapOf(otherSpan, span) > NOTABLE_OVERLAP_MS;
  });
}

/** The confidence is kept from the listener, whom it would sway. */
function auditFacts() {
  const verdict = verdictAt(state.auditPosition);
  const question =
    linesHeard() === state.audit.sample.length
      ? "The whole sample has been heard. The overview has the figures."
      : "Is the shaded span this line? An edge is right if the speech starts or ends within the bar above it.";
  return verdict ? [[VERDICT_NAMES[verdict], "verdict"], [question]] : [[question]];
}

for (const edge of BOTH_EDGES) {
  const field = byId(edge);
  field.addEventListener("input", () => typedIn.add(edge));
  field.addEventListener("keydown", (event) => {
    if (event.key === "Escape") typedIn.delete(edge);
    if (event.key === "Enter") field.blur();
  });
  field.addEventListener("blur", (event) => {
    // Both times are taken together, so that a line can be moved to a place that is past its present end.
    if (BOTH_EDGES.includes(event.relatedTarget?.id)) return;
    const typed = Object.fromEntries([...typedIn].map((own) => [own, byId(own).value]));
    const { line } = state;
    typedIn.clear();
    if (Object.keys(typed).length > 0) act(() => line === state.line && setTypedTimes(typed));
    changed();
  });
}
