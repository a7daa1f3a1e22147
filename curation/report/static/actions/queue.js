// Loading the page of the queue that is shown.

import { isSameLine } from "../basics/values.js";
import { get } from "../server.js";
import { changed, state } from "../state.js";

let loading = Promise.resolve();

export const placeInPage = () => state.queue.lines.findIndex((line) => isSameLine(line, state.place));

/** The page around the listener's place or, if there is none, around the first unreviewed line. */
export const loadQueueAroundPlace = () => load(() => ({}));
export const loadQueueFrom = (first) => load(() => ({ first }));
export const refreshQueue = () => load(() => ({ first: state.queue.first }));
export const findNextUnreviewed = () => get("next-unreviewed", queueQuery());

/** Each load waits for the one before it, so that the last one asked for is the one that stays. */
function load(position) {
  const done = loading.then(async () => {
    state.queue = await get("queue", { ...queueQuery(), ...position() });
    changed();
  });
  loading = done.catch(() => {});
  return done;
}

function queueQuery() {
  const { place, filters } = state;
  return place ? { ...filters, recording: place.recording_id, line: place.utterance_index } : filters;
}
