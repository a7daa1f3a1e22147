// A last resort for when the server cannot be brought back: the unsaved edits as a file that `curate --edits` takes.

import { element } from "../basics/dom.js";
import { state } from "../state.js";
import { packed } from "./backup.js";
import { outbox } from "./work.js";

export const unsavedEdits = () => outbox.waiting.filter((change) => change.file === "edits");

export function downloadUnsavedEdits() {
  const { rows, transcripts } = packed(unsavedEdits());
  const edits = rows.map((change) => ({
    ...change.line,
    verdict: "undo",
    ...change.value,
    transcript: change.transcriptKey,
    saved_at: Date.now() / 1000,
  }));
  const file = new Blob([JSON.stringify({ format: state.overview.edits_format, edits, transcripts })]);
  element("a", { href: URL.createObjectURL(file), download: "unsaved-edits.json" }).click();
}
