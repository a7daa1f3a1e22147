// The listener's work: what is saved in the files, overlaid with what is still on its way to them.

import { timesOf } from "../basics/spans.js";
import { keyOf, referenceTo } from "../basics/values.js";
import { changed, state } from "../state.js";
import { Outbox } from "./outbox.js";

export const work = {
  release: null, // the server's key of the release that is shown
  edits: new Map(), // for each line's key, its saved {value, is_applied}
  misfits: [], // the edits that no longer fit their lines
  revision: 0, // raised whenever a line's edit may have changed
  events: new EventTarget(), // "outbox" after each change of the outbox
};

let unsaved = new Map();

export const outbox = new Outbox(() => {
  workChanged();
  work.events.dispatchEvent(new Event("outbox"));
});

export function workChanged() {
  // A change that was made on another release may number its line in another way, so it is not shown until it is saved.
  const shown = outbox.waiting.filter((change) => change.release === work.release);
  unsaved = new Map(shown.map((change) => [change.key, change.value]));
  work.revision += 1;
  changed();
}

export const isUnsaved = (line) => unsaved.has(keyOf(line));

/** Null, {verdict: "reject"}, or {verdict: "accept", start_ms, end_ms}. */
export function editOf(line) {
  const key = keyOf(line);
  return unsaved.has(key) ? unsaved.get(key) : (work.edits.get(key)?.value ?? null);
}

/** The times that the line will have in the next release, or null. */
export function spanAfterEdits(line) {
  const edit = editOf(line);
  if (!edit) return line.span;
  return edit.verdict === "accept" ? timesOf(edit) : null;
}

export const misfitsOf = (line) => work.misfits.filter((misfit) => keyOf(misfit) === keyOf(line));

export function setEdit(line, value) {
  outbox.add({
    file: "edits",
    key: keyOf(line),
    value,
    expected: editOf(line),
    release: line.recording.release,
    line: { ...referenceTo(line), text: line.text, duration_ms: line.recording.duration_ms },
    transcript: line.recording.transcript,
    transcriptKey: line.recording.transcript_key,
  });
}

const auditKey = (position) => `audit ${state.audit.key} ${position}`;

export const isVerdictUnsaved = (position) => unsaved.has(auditKey(position));

export function verdictAt(position) {
  return isVerdictUnsaved(position) ? unsaved.get(auditKey(position)) : state.audit.sample[position].verdict;
}

export function setVerdict(position, value) {
  outbox.add({
    file: "audit",
    key: auditKey(position),
    value,
    expected: verdictAt(position),
    release: work.release,
    line: { ...referenceTo(state.audit.sample[position]), text: state.audit.sample[position].text },
    audit: state.audit.key,
    position,
  });
}

/** What the server is sent for a change. */
export function requestOf({ file, value, expected, line, transcript, audit, position }) {
  if (file === "audit") return { audit, position, verdict: value, expected };
  return { ...line, verdict: null, ...value, transcript, expected };
}

export function noteSaved(change) {
  if (change.file === "audit") {
    if (change.audit === state.audit.key) state.audit.sample[change.position].verdict = change.value;
  } else if (change.value) {
    work.edits.set(change.key, { value: change.value, is_applied: false });
  } else {
    work.edits.delete(change.key);
  }
}
