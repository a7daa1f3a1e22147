// The selected line's words, with the times that they have after any edit.

import { shownTimes } from "../actions/shown.js";
import { isSame } from "../basics/values.js";
import { loadDetails } from "../recordings.js";
import { changed, state } from "../state.js";

let asked = null; // the line and span whose words are in `retimed`, or on their way
let retimed = null;

/** Null while they are not known. The server works out how they move, by the rule that the next release will use. */
export function shownWords() {
  const { line, details } = state;
  if (!line || !details) return null;
  const { span } = shownTimes(line, details);
  if (!details.had_words || isSame(span, line.span)) return details.words;
  if (asked?.line !== line || !isSame(asked.span, span)) ask(line, span);
  return retimed;
}

async function ask(line, span) {
  if (asked?.line !== line) retimed = null;
  const question = { line, span };
  asked = question;
  const answer = await loadDetails(line, span).catch(() => null);
  if (asked !== question) return;
  retimed = answer?.words ?? null;
  changed();
}
