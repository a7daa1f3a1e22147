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

function opinionLane(opinion, position, lineSpan) {
  const label = [element("kbd", {}, `${position + 1}`), ` ${opinion.name}`];
  return lane(label, opinionContents(opinion.span, position, lineSpan), opinion.name);
}

/** An opinion's times are always written out. One that is out of view is named at the side where it lies. */
function opinionContents(span, position, lineSpan) {
  if (!span) return caption({}, "none");
  const times = `${clock(span.start_ms, 2)} to ${clock(span.end_ms, 2)}`;
  if (lengthOf(span) <= 0) return caption({}, `${times}, which is no span`);

  const hear = () => playElsewhere(span);
  const tryButton = button("Try", () => act(() => tryOpinion(position)));
  if (overlapOf(span, state.viewport) > 0) {
    const className = classes({ opinion: true, bullet: position === 0 });
    return [block(span, className, "", hear), caption(beside(span), times, tryButton)];
  }

  const offMs = middleOf(span) - middleOf(lineSpan);
  const text = `${times}, ${seconds(Math.abs(offMs))} ${offMs < 0 ? "earlier" : "later"}`;
  const buttons = [button("Hear", () => act(hear)), tryButton];
  if (span.start_ms < state.viewport.start_ms) return caption({ left: 0 }, `← ${text}`, buttons);
  return caption({ right: 0 }, `${text} →`, buttons);
}

function beside(span) {
  if (1 - shareAt(span.end_ms) >= CAPTION_SHARE) return { left: cssPercent(shareAt(span.end_ms)) };
  if (shareAt(span.start_ms) >= CAPTION_SHARE) return { right: cssPercent(1 - shareAt(span.start_ms)) };
  return { left: cssPercent(Math.max(0, shareAt(span.start_ms))) };
}
