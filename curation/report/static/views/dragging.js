// The pointer on the sound. A drag is judged by where the pointer ends, so one that takes an edge past the other is
// refused, where the waveform library's own regions would stop short and leave a sliver.

import { act } from "../actions/acting.js";
import { BOTH_EDGES, retime } from "../actions/editing.js";
import { playMoved } from "../actions/listening.js";
import { selectedSpan } from "../actions/shown.js";
import { centreOn, pan, zoom } from "../actions/viewport.js";
import { byId } from "../basics/dom.js";
import { clamp, lengthOf, middleOf, movedInto, shifted, spanOf } from "../basics/spans.js";
import { putPlayheadAt } from "../sound/player.js";
import { changed, state } from "../state.js";
import { shareUnder, timeUnder } from "./placing.js";

// A smaller move is a click of an unsteady hand.
const LEAST_PIXELS = { edge: 2, line: 8, newSpan: 16 };
const ZOOM_PER_PIXEL = 0.002;
const overlay = byId("overlay");

export function listenToPointer() {
  onPress(overlay, startEditing);
  onPress(byId("ruler"), startPanning);
  onPress(byId("strip"), startScanning);
  byId("stage").addEventListener("wheel", onWheel, { passive: false });
}

/** `start` is given the press, and returns what to do at each `move` and at the `end`. Escape gives the drag up. */
function onPress(target, start) {
  target.addEventListener("pointerdown", (press) => {
    if (press.button !== 0 || !state.line) return;
    const { line } = state;
    const { move, end } = start(press);
    const listening = new AbortController();
    const finish = () => {
      listening.abort();
      state.dragged = null;
      changed();
    };
    const listen = (name, listener) =>
      addEventListener(name, (event) => (state.line === line ? listener(event) : finish()), {
        signal: listening.signal,
      });
    target.setPointerCapture(press.pointerId);
    listen("pointermove", move);
    listen("pointercancel", finish);
    listen("keydown", (event) => event.key === "Escape" && finish());
    listen("pointerup", (event) => {
      end?.(event);
      finish();
    });
  });
}

function startEditing(press) {
  const { line } = state;
  const { lengthMs } = line.recording;
  const before = selectedSpan();
  const pressMs = timeUnder(press, overlay);
  const { edge } = press.target.dataset;
  const isOnLine = press.target.id === "selection";
  const grabbed = isOnLine ? "line" : "newSpan";
  const least = LEAST_PIXELS[edge ? "edge" : grabbed];
  let hasMoved = false;

  function spanAt(event) {
    const ms = timeUnder(event, overlay);
    const inRecording = (time) => clamp(Math.round(time), 0, lengthMs);
    if (edge) return { ...before, [edge]: inRecording(before[edge] + ms - pressMs) };
    if (isOnLine) return movedInto(shifted(before, Math.round(ms - pressMs)), lengthMs);
    return spanOf(inRecording(Math.min(ms, pressMs)), inRecording(Math.max(ms, pressMs)));
  }

  function move(event) {
    hasMoved ||= state.tab === "review" && Math.abs(event.clientX - press.clientX) >= least;
    if (hasMoved) state.dragged = spanAt(event);
    changed();
  }

  function end(event) {
    if (!hasMoved) {
      putPlayheadAt(pressMs);
      return;
    }
    const span = spanAt(event);
    act(() => {
      if (state.line !== line) return;
      const edges = edge ? [edge] : BOTH_EDGES;
      retime(span, edges);
      playMoved(edges);
    });
  }

  return { move, end };
}

function startPanning(press) {
  const middleMs = middleOf(state.viewport);
  const moved = (event) => shareUnder(event, overlay) - shareUnder(press, overlay);
  return { move: (event) => centreOn(middleMs - moved(event) * lengthOf(state.viewport)) };
}

function startScanning(press) {
  const goTo = (event) => centreOn(shareUnder(event, byId("strip")) * state.line.recording.lengthMs);
  goTo(press);
  return { move: goTo };
}

function onWheel(event) {
  if (!state.line) return;
  event.preventDefault();
  const isSideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
  if (isSideways || event.shiftKey) pan((isSideways ? event.deltaX : event.deltaY) / overlay.clientWidth);
  else zoom(Math.exp(-event.deltaY * ZOOM_PER_PIXEL), timeUnder(event, overlay));
}
