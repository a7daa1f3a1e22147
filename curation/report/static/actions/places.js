// Going to a tab or to a place, and keeping the place in the address, so that a listener can pick up where they left off.

import { isSameLine, referenceTo } from "../basics/values.js";
import { forgetRecordings, loadLine } from "../recordings.js";
import { forgetSamples } from "../sound/samples.js";
import { NO_FILTERS, say, state } from "../state.js";
import { auditHistory, linesHeard, loadAuditFigures, openSampled } from "./auditing.js";
import { editHistory } from "./editing.js";
import { applyFilters, firstToReview, openLine } from "./navigating.js";
import { loadQueueAroundPlace, placeInPage } from "./queue.js";
import { select } from "./selecting.js";
import { drafts } from "./shown.js";

export const TABS = ["review", "audit", "overview"];

let reviewedLine = null; // the review's selection, while another tab is open

export async function openTab(tab) {
  if (state.tab === "review") reviewedLine = state.selection;
  await select(null);
  state.tab = tab;
  if (tab === "review") await openLine(reviewedLine ?? state.place, state.list, { isPlayed: false });
  else if (tab === "audit") await openSampled(linesHeard(), { isPlayed: false });
  if (tab !== "review") await loadAuditFigures();
}

export async function reviewWith(filters) {
  await select(null);
  state.tab = "review";
  await applyFilters({ ...NO_FILTERS, ...filters });
}

export async function reviewLine(line) {
  await select(null);
  state.tab = "review";
  await openLine(line, "transcript");
}

/** Go to the place in the address. If it has none, that is where this browser last was with this file of edits. */
export async function openAddress(hash) {
  const address = new URLSearchParams(hash.slice(1) || (localStorage.getItem(storageName()) ?? ""));
  const lineIn = (recording, line) =>
    address.has(recording)
      ? { recording_id: address.get(recording), utterance_index: Number(address.get(line)) }
      : null;
  const selection = lineIn("recording", "line");
  state.filters = Object.fromEntries(Object.keys(NO_FILTERS).map((name) => [name, address.get(name) ?? ""]));
  state.place = lineIn("place_recording", "place_line") ?? selection;
  await resume(TABS.includes(address.get("tab")) ? address.get("tab") : "review", selection);
}

export function writeAddress() {
  const address = new URLSearchParams(Object.entries(state.filters).filter(([, value]) => value));
  const selection = state.tab === "review" ? state.selection : reviewedLine;
  if (state.tab !== "review") address.set("tab", state.tab);
  if (selection) {
    address.set("recording", selection.recording_id);
    address.set("line", selection.utterance_index);
  }
  if (state.place && !isSameLine(state.place, selection)) {
    address.set("place_recording", state.place.recording_id);
    address.set("place_line", state.place.utterance_index);
  }
  if (location.hash.slice(1) === address.toString()) return;
  history.replaceState(null, "", `#${address}`);
  localStorage.setItem(storageName(), address);
}

/** The earlier release's lines may have had other numbers, so nothing that names one of them is kept. */
function forgetRelease() {
  forgetRecordings();
  forgetSamples();
  drafts.clear();
  editHistory.clear();
  auditHistory.clear();
}

export async function followNewRelease() {
  const shown = state.tab === "review" ? state.line : null;
  forgetRelease();
  const selection = shown ? await sameLineNow(shown) : reviewedLine;
  if (isSameLine(state.place, shown)) state.place = referenceTo(selection);
  await resume(state.tab, selection);
  say(`The release has been made again, and the page now shows it: ${state.overview.title}.`);
}

async function resume(tab, selection) {
  await select(null);
  state.tab = tab;
  await loadQueueAroundPlace();
  if (placeInPage() < 0) state.place = referenceTo(firstToReview());
  reviewedLine = selection ?? state.place;
  state.list = isSameLine(reviewedLine, state.place) ? "queue" : "transcript";
  if (tab === "review") await openLine(reviewedLine, state.list, { isPlayed: false });
  else await openTab(tab);
}

/** The nearest line that has the same words, or else the one that has the same number. */
async function sameLineNow(old) {
  const first = await loadLine({ ...old, utterance_index: 0 }).catch(() => null);
  const lines = first?.recording.lines ?? [];
  const distance = (line) => Math.abs(line.utterance_index - old.utterance_index);
  const alike = lines.filter((line) => line.text === old.text).sort((a, b) => distance(a) - distance(b));
  return alike[0] ?? lines[old.utterance_index] ?? null;
}

const storageName = () => `place ${state.overview.edits_key}`;
