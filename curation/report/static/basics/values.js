// Telling plain values and lines apart.

/** For values that JSON can hold. */
export function isSame(a, b) {
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return a === b;
  const names = new Set([...Object.keys(a), ...Object.keys(b)]);
  return [...names].every((name) => isSame(a[name], b[name]));
}

/** What names a line, without the rest of it. Null stays null. */
export const referenceTo = (line) => line && { recording_id: line.recording_id, utterance_index: line.utterance_index };
/** A loaded line has its key ready, because the keys of a whole transcript are looked up at each edit. */
export const keyOf = (line) => line.key ?? `${line.utterance_index} ${line.recording_id}`;
export const isSameLine = (a, b) => Boolean(a && b) && keyOf(a) === keyOf(b);
