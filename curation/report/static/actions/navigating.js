// Going from line to line, in the queue or in the transcript.

import { referenceTo } from "../basics/values.js";
import { editOf } from "../saving/work.js";
import { say, state } from "../state.js";
import { playLine } from "./listening.js";
import { findNextUnreviewed, loadQueueAroundPlace, placeInPage } from "./queue.js";
import { LINES_PRELOADED, preload, select } from "./selecting.js";
import { selectedLine } from "./shown.js";

/** `list` is the one that the line was chosen in. */
export async function openLine(reference, list, { isPlayed = true } = {}) {
  state.list = list;
  if (list === "queue") state.place = referenceTo(reference);
  await select(reference);
  if (!state.line) return;
  if (isPlayed) playLine();
  preloadNextLines();
}

export async function stepInQueue(direction) {
  const neighbour = () => (placeInPage() < 0 ? null : state.queue.lines[placeInPage() + direction]);
  if (!neighbour()) await loadQueueAroundPlace();
  const next = placeInPage() < 0 ? firstToReview() : neighbour();
  if (next) await openLine(next, "queue");
  else say(`The queue has no ${direction > 0 ? "later" : "earlier"} line.`);
}

export async function stepInTranscript(direction) {
  const line = selectedLine();
  const next = line.recording.lines[line.utterance_index + direction];
  if (next) await openLine(next, "transcript");
  else say(`The transcript has no ${direction > 0 ? "later" : "earlier"} line.`);
}

export const stepOnward = () => (state.list === "queue" ? stepInQueue(1) : stepInTranscript(1));

export async function openNextUnreviewed() {
  const laterInPage = placeInPage() < 0 ? [] : state.queue.lines.slice(placeInPage() + 1);
  const next = laterInPage.find((line) => !editOf(line)) ?? (await findNextUnreviewed());
  if (next && !editOf(next)) await openLine(next, "queue");
  else say("Every line of this queue has been reviewed.");
}

export async function applyFilters(filters) {
  state.filters = filters;
  state.place = null;
  await loadQueueAroundPlace();
  await openLine(firstToReview(), "queue", { isPlayed: false });
}

export function firstToReview() {
  return state.queue.lines.find((line) => !editOf(line)) ?? state.queue.lines[0] ?? null;
}

async function preloadNextLines() {
  const { line, queue } = state;
  if (state.list === "transcript") {
    preload(line.recording.lines.slice(line.utterance_index + 1, line.utterance_index + 1 + LINES_PRELOADED));
    return;
  }
  const isNearEndOfPage = placeInPage() + LINES_PRELOADED >= queue.lines.length;
  if (placeInPage() < 0 || (isNearEndOfPage && queue.first + queue.lines.length < queue.total)) {
    await loadQueueAroundPlace().catch(() => {}); // the next step asks again, and reports a failure
  }
  preload(state.queue.lines.slice(placeInPage() + 1, placeInPage() + 1 + LINES_PRELOADED));
}
