// Hearing an audit's sample in its order, and judging each line.

import { History } from "../basics/history.js";
import { setVerdict, verdictAt, workChanged } from "../saving/work.js";
import { get, post } from "../server.js";
import { changed, say, state } from "../state.js";
import { playLine, requireHeard } from "./listening.js";
import { LINES_PRELOADED, preload, select } from "./selecting.js";

export const VERDICT_NAMES = { right: "right", edge: "an edge is off", wrong: "wrong", unsure: "cannot tell" };
export const auditHistory = new History();

export const isAuditFormShown = () => state.tab === "audit" && (state.isAuditFormOpen || state.audit.key === null);

/** The number of lines before the first that has no verdict. Only they count, so no later one can be opened. */
export function linesHeard() {
  const position = state.audit.sample.findIndex((_, index) => verdictAt(index) === null);
  return position < 0 ? state.audit.sample.length : position;
}

export async function openSampled(position, { isPlayed = true } = {}) {
  const { sample } = state.audit;
  state.auditPosition = Math.max(0, Math.min(position, linesHeard(), sample.length - 1));
  await select(sample[state.auditPosition] ?? null);
  if (!state.line) return;
  if (isPlayed) playLine();
  preload(sample.slice(state.auditPosition + 1, state.auditPosition + 1 + LINES_PRELOADED));
}

export async function stepInSample(direction) {
  const position = state.auditPosition + direction;
  if (position > linesHeard()) throw new Error("Judge this line first. A sample with gaps would not be random.");
  if (state.audit.sample[position]) await openSampled(position);
  else say(`The sample has no ${direction > 0 ? "later" : "earlier"} line.`);
}

export async function judge(verdict) {
  if (verdict !== "unsure") requireHeard();
  auditHistory.apply(slotAt(state.auditPosition), verdict);
  if (state.auditPosition + 1 < state.audit.sample.length) await openSampled(state.auditPosition + 1);
  else say("That was the last line of the sample.");
}

export async function startAudit(seed, size) {
  state.audit = await post("start-audit", { seed, size });
  workChanged();
  state.isAuditFormOpen = false;
  await openSampled(linesHeard());
}

export async function loadAuditFigures() {
  state.auditFigures = await get("audit-figures");
  changed();
}

function slotAt(position) {
  const auditKey = state.audit.key;
  return {
    // After another sample has been drawn, the position is another line's, which must not be touched.
    get: () => (state.audit.key === auditKey ? verdictAt(position) : undefined),
    set: (verdict) => setVerdict(position, verdict),
    show: () => openSampled(position, { isPlayed: false }),
    describe: () =>
      `Line ${position + 1} of the sample now has the verdict: ${VERDICT_NAMES[verdictAt(position)] ?? "none"}.`,
  };
}
