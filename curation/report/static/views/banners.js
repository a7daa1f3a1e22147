// What the listener must know or decide: a server that has gone, conflicts, and edits that no longer fit.

import { act } from "../actions/acting.js";
import { VERDICT_NAMES } from "../actions/auditing.js";
import { reviewLine, reviewWith } from "../actions/places.js";
import { button, byId, classes, element, fill } from "../basics/dom.js";
import { counted, editText, lineName } from "../basics/wording.js";
import { downloadUnsavedEdits, unsavedEdits } from "../saving/download.js";
import { sync } from "../saving/syncing.js";
import { outbox, work } from "../saving/work.js";
import { state } from "../state.js";

export function drawBanners() {
  const held = outbox.held.map((change) => [change.key, change.value, change.held]);
  const inputs = [
    sync.problem,
    sync.releaseProblem,
    sync.backup.hasFailed,
    outbox.waiting.length > 0,
    held,
    work.misfits,
  ];
  fill(byId("banners"), inputs, () => [
    sync.problem && serverBanner(),
    sync.releaseProblem && banner(sync.releaseProblem),
    outbox.held.map(heldBanner),
    misfitBanners(),
  ]);
}

function banner(text, buttons = [], serious = false) {
  return element("div", { className: classes({ banner: true, serious }) }, element("span", {}, text), buttons);
}

function serverBanner() {
  if (outbox.waiting.length === 0) return banner(sync.problem, [], true);
  const whereabouts = sync.backup.hasFailed
    ? "The browser's storage is full, so keep this tab open until your changes are saved."
    : "Your changes are kept in this browser until they can be saved.";
  const download = unsavedEdits().length > 0 && button("Download them", downloadUnsavedEdits);
  return banner(`${sync.problem} ${whereabouts}`, [download], true);
}

function heldBanner(change) {
  const { held, line } = change;
  const describe = change.file === "audit" ? (verdict) => VERDICT_NAMES[verdict] ?? "no verdict" : editText;
  const start = `"${line.text}", ${lineName(line)}. ${held.message}`;
  const show = button("Show", () => act(() => reviewLine(line)));
  const discard = (label) => button(label, () => outbox.discard(change));
  const insist = (label) => button(label, () => outbox.insist(change));
  if (!held.isConflict) {
    return banner(`${start} Yours: ${describe(change.value)}.`, [show, discard("Discard"), insist("Try again")], true);
  }
  const both = `Saved: ${describe(held.present)}. Yours: ${describe(change.value)}.`;
  return banner(`${start} ${both}`, [show, discard("Keep theirs"), insist("Keep mine")], true);
}

function misfitBanners() {
  const absent = work.misfits.filter((misfit) => misfit.utterance_index === null);
  const changed = work.misfits.length - absent.length;
  const show = button("Show the lines", () => act(() => reviewWith({ status: "misfit" })));
  const ofChangedLines = `${counted(changed, "earlier edit")} cannot be applied, because the text or the media changed.`;
  const ofAbsentRecordings =
    `${state.overview.edits_path} also has ${counted(absent.length, "edit")} of recordings that are not in this ` +
    `release, such as ${absent[0]?.recording_id}. They are kept.`;
  return [changed > 0 && banner(ofChangedLines, [show]), absent.length > 0 && banner(ofAbsentRecordings)];
}
