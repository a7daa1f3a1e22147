// Times, counts and edits as the page writes them, and times as a listener types them.

const TYPED_TIME = /^(?:(?:(\d+):)?(\d+):)?(\d+\.?\d*|\.\d+)\s*s?$/;

/** Such as 1:02.350, or 1:00:02.350 after the first hour. */
export function clock(ms, decimals = 3) {
  const unit = 10 ** (3 - decimals);
  const rounded = Math.round(ms / unit) * unit;
  const hours = Math.floor(rounded / 3_600_000);
  const minutes = Math.floor(rounded / 60_000) % 60;
  const seconds = ((rounded % 60_000) / 1000).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${seconds}` : `${minutes}:${seconds}`;
}

/** The milliseconds of a time that is typed as `clock` writes it, or in seconds. Null if it is neither. */
export function parseTime(text) {
  const match = TYPED_TIME.exec(text.trim().replace(",", "."));
  if (!match) return null;
  const [hours, minutes, seconds] = match.slice(1).map((part) => Number(part ?? 0));
  return Math.round(((hours * 60 + minutes) * 60 + seconds) * 1000);
}

export const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;
export const spanText = (span) => `${clock(span.start_ms)} to ${clock(span.end_ms)}`;
export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share, decimals = 0) => `${(100 * share).toFixed(decimals)}%`;
export const lineName = (line) => `line ${line.utterance_index} of ${line.recording_id}`;
export const textOf = (line) => line.text || "(no text in this release)";

export function editText(edit) {
  if (!edit) return "unreviewed";
  return edit.verdict === "accept" ? `accepted from ${spanText(edit)}` : "rejected";
}
