// The title, the tabs, and whether the listener's work is saved.

import { act } from "../actions/acting.js";
import { isAuditFormShown } from "../actions/auditing.js";
import { openTab, TABS } from "../actions/places.js";
import { button, byId, fill, setText } from "../basics/dom.js";
import { counted } from "../basics/wording.js";
import { sync } from "../saving/syncing.js";
import { outbox, work } from "../saving/work.js";
import { state } from "../state.js";

export function drawHeader() {
  document.body.dataset.tab = isAuditFormShown() ? "audit-start" : state.tab;
  setText(byId("title"), state.overview.title);
  fill(byId("tabs"), state.tab, () => TABS.map(tabButton));

  const [text, isUnsaved] = savingStatus();
  const saving = byId("saving");
  setText(saving, text);
  saving.classList.toggle("unsaved", isUnsaved);
  saving.title = state.tab === "audit" ? state.audit.path : state.overview.edits_path;
  document.title = `${isUnsaved ? "Not saved: " : ""}${state.overview.title}`;
}

function tabButton(tab) {
  const made = button(tab[0].toUpperCase() + tab.slice(1), () => act(() => openTab(tab)));
  made.ariaPressed = tab === state.tab;
  return made;
}

/** It counts only what the server has confirmed as saved. */
function savingStatus() {
  const unsavedLines = new Set(outbox.changes.map((change) => change.key)).size;
  if (unsavedLines > 0 && (sync.problem || outbox.held.length > 0)) {
    return [`${counted(unsavedLines, "change")} not saved`, true];
  }
  if (unsavedLines > 0) return ["Saving", false];
  if (state.tab === "audit") {
    const verdicts = state.audit.sample.filter((line) => line.verdict).length;
    return [`${counted(verdicts, "verdict")} saved in ${fileName(state.audit.path)}`, false];
  }
  const applied = [...work.edits.values()].filter((edit) => edit.is_applied).length;
  const saved = `${counted(work.edits.size - applied, "edit")} saved in ${fileName(state.overview.edits_path)}`;
  return [applied ? `${saved}, and ${applied} more in the release` : saved, false];
}

const fileName = (path) => path.split(/[\\/]/).at(-1);
