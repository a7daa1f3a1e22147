// The audit's sample, and the form that draws one.

import { act } from "../actions/acting.js";
import { linesHeard, openSampled, startAudit, VERDICT_NAMES } from "../actions/auditing.js";
import { openTab } from "../actions/places.js";
import { button, byId, classes, element, fill, setText } from "../basics/dom.js";
import { number, textOf } from "../basics/wording.js";
import { sync } from "../saving/syncing.js";
import { isVerdictUnsaved, verdictAt, work } from "../saving/work.js";
import { changed, state } from "../state.js";
import { onRowPressed, progressOf, unsavedTag } from "./rows.js";

const ROWS_EACH_SIDE = 100;
const MARKS = { right: "✓", edge: "≈", wrong: "✗", unsure: "?" };
const list = byId("sample");

export function drawAudit() {
  if (state.tab !== "audit") return;
  const { audit, auditPosition } = state;
  const heard = linesHeard();
  const size = audit.sample.length;
  setText(byId("audit-note"), note());
  byId("audit-cancel").hidden = audit.key === null;
  setText(byId("audit-problem"), state.notice?.isProblem ? state.notice.text : "");
  setText(byId("audit-position"), `${number(auditPosition + 1)} of ${number(size)}`);
  fill(byId("audit-progress"), [heard, size], () => [
    progressOf(heard, size, "heard"),
    button("See the figures", () => act(() => openTab("overview"))),
    button("Hear more", openForm),
  ]);

  const first = Math.max(0, auditPosition - ROWS_EACH_SIDE);
  const rows = () =>
    audit.sample.slice(first, auditPosition + ROWS_EACH_SIDE).map((line, n) => row(line, first + n, heard));
  const inputs = [auditPosition, work.revision, sync.problem, document.body.dataset.tab];
  if (fill(list, inputs, rows)) list.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
}

function row(line, position, heard) {
  const verdict = verdictAt(position);
  const className = classes({
    row: true,
    [verdict === "edge" ? "edge-off" : verdict]: verdict,
    selected: position === state.auditPosition,
    locked: position > heard,
  });
  return element(
    "li",
    { className, title: line.text, dataset: position > heard ? {} : { position } },
    element("span", { className: "mark", title: VERDICT_NAMES[verdict] ?? "" }, MARKS[verdict] ?? ""),
    element("span", { className: "figure" }, number(position + 1)),
    element("span", { className: "words" }, textOf(line)),
    sync.problem && isVerdictUnsaved(position) && unsavedTag(),
  );
}

function note() {
  const { audit } = state;
  if (audit.key !== null) {
    return (
      "With the same seed and the same release, a larger sample keeps your verdicts. Anything else starts a new audit, " +
      "which then gives the figures."
    );
  }
  const saved = `Your verdicts are saved in ${audit.path}, and change no line.`;
  return audit.is_outdated ? `${saved} The audit that is there now is of other times than this release has.` : saved;
}

function openForm() {
  byId("audit-seed").value = state.audit.seed;
  byId("audit-size").value = state.audit.sample.length + 100;
  state.isAuditFormOpen = true;
  changed();
}

byId("audit-cancel").addEventListener("click", () => {
  state.isAuditFormOpen = false;
  changed();
});
byId("audit-form").addEventListener("submit", (event) => {
  event.preventDefault();
  document.activeElement.blur();
  act(() => startAudit(byId("audit-seed").valueAsNumber, byId("audit-size").valueAsNumber));
});
onRowPressed(list, (position) => act(() => openSampled(position)));
