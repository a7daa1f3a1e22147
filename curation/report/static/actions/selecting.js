// Making one line the selected one.

import { isSameLine, referenceTo } from "../basics/values.js";
import { loadDetails, loadLine } from "../recordings.js";
import { resetPlayer } from "../sound/player.js";
import { loadSamples } from "../sound/samples.js";
import { changed, state } from "../state.js";
import { shownTimes } from "./shown.js";
import { viewportFor } from "./viewport.js";

// So many, because a long file takes some seconds to index when it is first opened.
export const LINES_PRELOADED = 8;

/** From the first moment, nothing of the line before is shown or played. Null selects nothing. */
export async function select(reference) {
  resetPlayer();
  state.selection = referenceTo(reference);
  state.line = null;
  state.lineProblem = null;
  state.details = null;
  state.dragged = null;
  changed();
  if (!reference) return;
  try {
    // A line can be edited without its details, as it must be while the server is stopped.
    const [line, details] = await Promise.all([loadLine(reference), loadDetails(reference).catch(() => null)]);
    state.details = details;
    state.viewport = viewportFor(shownTimes(line, details), line.recording);
    state.line = line;
  } catch (error) {
    state.lineProblem = error.message;
  }
  changed();
}

/** Load the lines that are likely to come next, after the selected line's own sound. */
export async function preload(references) {
  const { selection } = state;
  try {
    await loadSamples(state.line, state.viewport);
    for (const reference of references) {
      if (!isSameLine(selection, state.selection)) return;
      const [line, details] = await Promise.all([loadLine(reference), loadDetails(reference)]);
      const times = state.tab === "audit" ? { span: reference } : shownTimes(line, details);
      await loadSamples(line, viewportFor(times, line.recording));
    }
  } catch {
    // Whatever went wrong is reported if the listener comes to that line.
  }
}
