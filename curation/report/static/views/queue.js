// The queue of doubtful lines, a page at a time.

import { act } from "../actions/acting.js";
import { openLine } from "../actions/navigating.js";
import { loadQueueFrom, placeInPage } from "../actions/queue.js";
import { button, byId, element, fill, fillRows, setText } from "../basics/dom.js";
import { counted, number } from "../basics/wording.js";
import { editOf } from "../saving/work.js";
import { state } from "../state.js";
import { lineRow, NO_TIME, onRowPressed, progressOf } from "./rows.js";

const list = byId("queue");
let scrolledTo = null;

export function drawQueue() {
  const { queue, filters } = state;
  const place = placeInPage();
  setText(byId("queue-title"), filters.in_order ? "Lines in order" : "Least sure first");
  byId("queue-title").classList.toggle("active", state.list === "queue");
  setText(
    byId("position"),
    place < 0 ? counted(queue.total, "line") : `${number(queue.first + place + 1)} of ${number(queue.total)}`,
  );
  fill(byId("queue-progress"), [queue.reviewed, queue.to_review], () =>
    progressOf(queue.reviewed, queue.to_review, "reviewed"),
  );

  const after = queue.first + queue.lines.length;
  fillRows(list, [
    queue.total === 0 && [whyEmpty(), () => element("li", { className: "empty" }, whyEmpty())],
    queue.first > 0 && pageButton("Earlier lines", queue.first - queue.lines.length),
    ...queue.lines.map((line, position) => queueRow(line, position, position === place)),
    after < queue.total && pageButton("Later lines", after),
  ]);
  const target = JSON.stringify([state.tab, state.place, queue.first, place]);
  if (target !== scrolledTo) (list.querySelector(".place") ?? list.firstChild)?.scrollIntoView({ block: "nearest" });
  scrolledTo = target;
}

function queueRow(line, position, isPlace) {
  const figure = surenessOf(line);
  return lineRow(line, {
    position,
    figure,
    hasSpeaker: state.filters.everyone !== "",
    extraClasses: { place: isPlace, untimed: figure === NO_TIME },
  });
}

function surenessOf(line) {
  if (line.start_ms === null) return editOf(line)?.verdict === "accept" ? "timed" : NO_TIME;
  if (line.confidence !== null) return line.confidence.toFixed(2);
  return state.overview.voters.length > 0 ? counted(line.votes, "vote") : "";
}

function pageButton(label, first) {
  const turn = () => act(() => loadQueueFrom(first));
  return [[label, first], () => element("li", { className: "more" }, button(label, turn))];
}

function whyEmpty() {
  if (state.overview.all_lines === 0) return "This release has no transcript lines to review.";
  return "No line passes the filters.";
}

onRowPressed(list, (position) => {
  const line = state.queue.lines[position];
  act(() => openLine(line, "queue"));
});
