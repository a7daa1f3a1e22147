// The selected line in words: its text, and what is known of it.

import { linesHeard, VERDICT_NAMES } from "../actions/auditing.js";
import { shownTimes } from "../actions/shown.js";
import { byId, element, fill, setText } from "../basics/dom.js";
import { overlapOf } from "../basics/spans.js";
import { editText, textOf } from "../basics/wording.js";
import { sync } from "../saving/syncing.js";
import { editOf, isUnsaved, misfitsOf, spanAfterEdits, verdictAt } from "../saving/work.js";
import { state } from "../state.js";
import { FIRST_CLIP_STAGE } from "./stages.js";

const NOTABLE_OVERLAP_MS = 100;

export function drawLine() {
  const { line, notice } = state;
  fill(byId("text"), line && [line.speaker, line.text], () =>
    line ? [element("b", {}, line.speaker), textOf(line)] : [],
  );
  const facts = factsOf(line);
  fill(byId("facts"), facts, () =>
    facts.map(({ text, kind }) => (kind ? element("span", { className: `badge ${kind}` }, text) : `${text} `)),
  );
  setText(byId("notice"), notice?.text ?? "");
  byId("notice").classList.toggle("problem", Boolean(notice?.isProblem));
}

// A fact is a sentence, or a badge whose kind gives its colour.
const sentence = (text) => ({ text });
const badge = (text, kind) => ({ text, kind });

function factsOf(line) {
  if (!line) return [];
  const facts = state.tab === "audit" ? auditFacts() : reviewFacts(line, shownTimes(line, state.details));
  const clipText = state.details?.clip_text;
  return clipText ? [badge(`Its clip reads: ${clipText}`, "clip"), ...facts] : facts;
}

function reviewFacts(line, times) {
  const edit = editOf(line);
  const facts = [];
  if (edit) facts.push(badge(edit.verdict === "accept" ? "accepted" : "rejected", edit.verdict));
  if (isUnsaved(line) && sync.problem) facts.push(badge("unsaved", "unsaved"));
  if (times.from) {
    facts.push(
      badge("proposed", "warning"),
      sentence(`These times come from ${times.from}. Accept them, or set both edges.`),
    );
  }
  if (state.details) facts.push(...releaseFacts(line, state.details, edit));
  for (const misfit of misfitsOf(line)) {
    const earlier = `When a line here read "${misfit.text ?? ""}", it was ${editText(misfit.value)}.`;
    facts.push(badge("edit not applied", "warning"), sentence(`${earlier} Now ${misfit.problem}.`));
  }
  const overlapped = edit?.verdict === "accept" && ownOverlappedLine(line, times.span);
  if (overlapped) facts.push(badge(`overlaps line ${overlapped.utterance_index} of the same speaker`, "warning"));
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
  const facts = [sentence(`In this release: ${parts.join(", ")}.`)];
  if (wasEdited && !edit) facts.push(sentence("Its edit is taken back, so the next release will align it afresh."));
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
  return verdict ? [badge(VERDICT_NAMES[verdict], "verdict"), sentence(question)] : [sentence(question)];
}
