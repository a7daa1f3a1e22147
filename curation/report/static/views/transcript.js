// The selected line's whole transcript. Only the rows that are in view exist, so a long one is as quick as a short one.

import { act } from "../actions/acting.js";
import { openLine } from "../actions/navigating.js";
import { byId, fillRows, setText } from "../basics/dom.js";
import { clock, number } from "../basics/wording.js";
import { spanAfterEdits } from "../saving/work.js";
import { state } from "../state.js";
import { lineRow, NO_TIME, onRowPressed } from "./rows.js";

const ROW_PIXELS = 24; // as in lists.css
const SPARE_ROWS = 5;
const scroller = byId("transcript");
const list = byId("transcript-rows");
let centredOn = null;

export function drawTranscript() {
  const { line, selection } = state;
  const isLoadingNeighbour = !line && !state.lineProblem && selection?.recording_id === centredOn?.recording_id;
  const lines = (line ?? (isLoadingNeighbour ? centredOn : null))?.recording.lines ?? [];
  byId("transcript-title").classList.toggle("active", state.tab === "review" && state.list === "transcript");
  setText(byId("where"), selection ? `${selection.recording_id}, line ${number(selection.utterance_index)}` : "");
  byId("where").title = byId("where").textContent;
  list.style.height = `${lines.length * ROW_PIXELS}px`;
  if (line && line !== centredOn) scrollTo(line);

  const first = Math.max(0, Math.floor(scroller.scrollTop / ROW_PIXELS) - SPARE_ROWS);
  const inView = lines.slice(first, first + Math.ceil(scroller.clientHeight / ROW_PIXELS) + 2 * SPARE_ROWS);
  fillRows(list, inView.map(transcriptRow));
}

/** A line that was chosen in the transcript is moved as little as may be, and any other to the middle. */
function scrollTo(line) {
  const top = line.utterance_index * ROW_PIXELS;
  const middle = top - (scroller.clientHeight - ROW_PIXELS) / 2;
  const slack = state.list === "transcript" ? Math.max(0, scroller.clientHeight / 2 - 1.5 * ROW_PIXELS) : 0;
  const isNear = line.recording === centredOn?.recording;
  scroller.scrollTop = isNear ? Math.max(middle - slack, Math.min(middle + slack, scroller.scrollTop)) : middle;
  centredOn = line;
}

function transcriptRow(line) {
  const span = spanAfterEdits(line);
  return lineRow(line, {
    position: line.utterance_index,
    style: { top: `${line.utterance_index * ROW_PIXELS}px` },
    figure: span ? clock(span.start_ms, 1) : NO_TIME,
    hasSpeaker: true,
    extraClasses: { chosen: line.isChosen, untimed: !span },
  });
}

scroller.addEventListener("scroll", drawTranscript);
new ResizeObserver(() => {
  centredOn = null;
  drawTranscript();
}).observe(scroller);
onRowPressed(list, (index) => {
  const line = centredOn.recording.lines[index];
  if (state.tab === "review") act(() => openLine(line, "transcript"));
});
