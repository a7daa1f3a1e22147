// The fields in which the selected line's times are shown and typed.

import { act } from "../actions/acting.js";
import { BOTH_EDGES, setTypedTimes } from "../actions/editing.js";
import { selectedSpan } from "../actions/shown.js";
import { byId, setText } from "../basics/dom.js";
import { lengthOf } from "../basics/spans.js";
import { clock, seconds } from "../basics/wording.js";
import { changed, state } from "../state.js";

let typing = null; // {line, texts}: what has been typed for each edge, and not yet taken

export function drawTimes() {
  if (typing?.line !== state.line) typing = null;
  const span = state.line && (state.dragged ?? selectedSpan());
  for (const edge of BOTH_EDGES) {
    const field = byId(edge);
    const text = typing?.texts[edge] ?? (span ? clock(span[edge]) : "");
    field.readOnly = !state.line || state.tab === "audit";
    if (field.value !== text) field.value = text;
  }
  setText(byId("length"), span ? seconds(lengthOf(span)) : "");
}

/** Both times are taken together, so that a line can be moved to a place that is past its present end. */
function takeTypedTimes() {
  if (!typing) return;
  const { line, texts } = typing;
  typing = null;
  act(() => line === state.line && setTypedTimes(texts));
}

const isTimeField = (target) => BOTH_EDGES.includes(target?.id);

for (const edge of BOTH_EDGES) {
  const field = byId(edge);
  field.addEventListener("input", () => {
    typing = { line: state.line, texts: { ...typing?.texts, [edge]: field.value } };
  });
  field.addEventListener("keydown", (event) => {
    if (event.key === "Escape") typing = null;
    if (event.key === "Enter") field.blur();
    changed();
  });
  field.addEventListener("blur", (event) => {
    const isOnlyWindowLeft = document.activeElement === field;
    if (!isOnlyWindowLeft && !isTimeField(event.relatedTarget)) takeTypedTimes();
  });
}

// A press elsewhere may select another line before the field loses the focus.
addEventListener("pointerdown", (event) => !isTimeField(event.target) && takeTypedTimes(), { capture: true });
