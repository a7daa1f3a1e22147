// The release's transcripts, and the details of their lines, as they are needed.

import { Cache } from "./basics/cache.js";
import { spanOf } from "./basics/spans.js";
import { keyOf } from "./basics/values.js";
import { lineName } from "./basics/wording.js";
import { work } from "./saving/work.js";
import { get } from "./server.js";

const ROOM_AFTER_LAST_LINE_MS = 60_000; // for a recording whose length is not known
const recordings = new Cache(24);
const details = new Cache(200);

/** A line, which has its whole `recording`. */
export async function loadLine(reference) {
  const recording = await recordings.get(reference.recording_id, () => loadRecording(reference.recording_id));
  const line = recording.lines[reference.utterance_index];
  if (!line) throw new Error(`This release has no ${lineName(reference)}.`);
  return line;
}

/** The line's status, votes and words. The words are those that it would have with the span, if one is given. */
export function loadDetails(line, span = null) {
  const query = { recording: line.recording_id, line: line.utterance_index, ...span };
  return details.get(JSON.stringify(query), () => get("line", query));
}

export function forgetRecordings() {
  recordings.clear();
  details.clear();
}

async function loadRecording(id) {
  const { release } = work;
  const { columns, ...recording } = await get("recording", { recording: id });
  recording.release = release;
  const spanIn = (starts, ends, index) => (starts[index] === null ? null : spanOf(starts[index], ends[index]));
  recording.lines = columns.text.map((text, index) => ({
    recording,
    key: keyOf({ recording_id: id, utterance_index: index }),
    recording_id: id,
    utterance_index: index,
    speaker: columns.speaker[index],
    text,
    span: spanIn(columns.start_ms, columns.end_ms, index),
    bullet: spanIn(columns.bullet_start_ms, columns.bullet_end_ms, index),
    isChosen: columns.is_chosen[index],
  }));
  const lastEndMs = columns.end_ms.reduce((latest, end) => Math.max(latest, end ?? 0), 0);
  recording.lengthMs = recording.duration_ms ?? lastEndMs + ROOM_AFTER_LAST_LINE_MS;
  return recording;
}
