// The lanes under the sound: the line's words, the lines around it, and where its bullet and each vote put it.

import { act } from "../actions/acting.js";
import { tryOpinion } from "../actions/editing.js";
import { playElsewhere } from "../actions/listening.js";
import { openLine } from "../actions/navigating.js";
import { opinionsOf, shownTimes } from "../actions/shown.js";
import { button, byId, classes, element, fill } from "../basics/dom.js";
import { lengthOf, middleOf, overlapOf, timesOf } from "../basics/spans.js";
import { clock, seconds, spanText } from "../basics/wording.js";
import { editOf, spanAfterEdits, work } from "../saving/work.js";
import { state } from "../state.js";
import { boxOf, cssPercent, shareAt } from "./placing.js";
import { shownWords } from "./words.js";

const CAPTION_SHARE = 0.36; // of a track, which a caption needs beside its block

export function drawLanes() {
  const { line } = state;
  const isLoading = state.selection && !line && !state.lineProblem;
  byId("lanes").style.visibility = isLoading ? "hidden" : ""; // the lanes keep their room, so that nothing jumps
  if (isLoading) return;
  if (!line || state.tab !== "review") {
    fill(byId("lanes"), null, () => []);
    return;
  }
  const words = shownWords();
  const { span } = shownTimes(line, state.details);
  const inputs = [state.selection, state.viewport, work.revision, words, span, state.details?.votes];
  fill(byId("lanes"), inputs, () => {
    const inView = line.recording.lines.filter(isInView);
    return [
      state.overview.has_words && lane(["words"], wordBlocks(words)),
      lane([line.speaker], inView.filter((other) => other.speaker === line.speaker).map(lineBlock)),
      lane(["others"], inView.filter((other) => other.speaker !== line.speaker).map(lineBlock)),
      ...opinionsOf(line, state.details).map((opinion, position) => opinionLane(opinion, position, span)),
    ];
  });
}

function lane(label, contents, title = "") {
  return [element("span", { className: "label", title }, label), element("div", { className: "track" }, contents)];
}

function block(span, className, text, action) {
  const properties = { className: `block ${className}`, style: boxOf(span), title: `${text} ${spanText(span)}` };
  return element("div", { ...properties, onmousedown: () => act(action) }, text);
}

const caption = (style, ...children) => element("span", { className: "caption", style }, ...children);

function isInView(line) {
  const span = spanAfterEdits(line);
  return span !== null && overlapOf(span, state.viewport) > 0;
}

function wordBlocks(words) {
  if (words?.length === 0 && state.details.had_words) {
    return caption({}, "An edge has moved too far for the word times to hold, so they are dropped.");
  }
  const inView = (words ?? []).filter((word) => overlapOf(word, state.viewport) > 0);
  return inView.map((word) => block(word, "word", word.text, () => playElsewhere(timesOf(word))));
}

function lineBlock(line) {
  const className = classes({ chosen: line.isChosen, accept: editOf(line), selected: line === state.line });
  const text = line.speaker === state.line.speaker ? line.text : `${line.speaker}: ${line.text}`;
  return block(spanAfterEdits(line), className, text, () =>
    openLine(line, line === state.line ? state.list : "transcript"),
  );
}

/** An opinion's times are always written out. One that is out of view is named at the side where it lies. */
function opinionLane({ name, span }, position, lineSpan) {
  const label = [element("kbd", {}, `${position + 1}`), ` ${name}`];
  if (!span) return lane(label, caption({}, "none"), name);
  const times = `${clock(span.start_ms, 2)} to ${clock(span.end_ms, 2)}`;
  const hear = () => playElsewhere(span);
  const use = button("Try", () => act(() => tryOpinion(position)));
  if (lengthOf(span) <= 0) return lane(label, caption({}, `${times}, which is no span`), name);

  if (overlapOf(span, state.viewport) === 0) {
    const offMs = middleOf(span) - middleOf(lineSpan);
    const text = `${times}, ${seconds(Math.abs(offMs))} ${offMs < 0 ? "earlier" : "later"}`;
    const buttons = [button("Hear", () => act(hear)), use];
    const isToTheLeft = span.start_ms < state.viewport.start_ms;
    return lane(
      label,
      isToTheLeft ? caption({ left: 0 }, `← ${text}`, buttons) : caption({ right: 0 }, `${text} →`, buttons),
      name,
    );
  }
  return lane(
    label,
    [block(span, `opinion ${position === 0 ? "bullet" : ""}`, "", hear), caption(beside(span), times, use)],
    name,
  );
}

function beside(span) {
  if (1 - shareAt(span.end_ms) >= CAPTION_SHARE) return { left: cssPercent(shareAt(span.end_ms)) };
  if (shareAt(span.start_ms) >= CAPTION_SHARE) return { right: cssPercent(1 - shareAt(span.start_ms)) };
  return { left: cssPercent(Math.max(0, shareAt(span.start_ms))) };
}
