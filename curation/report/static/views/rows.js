// What the lists of lines share.

import { drafts, isHalfSet } from "../actions/shown.js";
import { classes, element } from "../basics/dom.js";
import { isSameLine, keyOf } from "../basics/values.js";
import { number, textOf } from "../basics/wording.js";
import { sync } from "../saving/syncing.js";
import { editOf, isUnsaved, misfitsOf } from "../saving/work.js";
import { state } from "../state.js";

export const NO_TIME = "no time";
const MARKS = { accept: "✓", reject: "✗", misfit: "!" };
const MARK_TITLES = { accept: "Accepted", reject: "Rejected", misfit: "An earlier edit no longer fits" };

/** A row for `fillRows`. `figure` is what stands before the words, such as a confidence or a time. */
export function lineRow(line, { position, figure, hasSpeaker, extraClasses, style }) {
  const mark = editOf(line)?.verdict ?? (misfitsOf(line).length > 0 ? "misfit" : null);
  const hasTag = (isUnsaved(line) && sync.problem !== null) || isHalfSet(drafts.get(keyOf(line)));
  const className = classes({ row: true, [mark]: mark, selected: isSameLine(line, state.selection), ...extraClasses });
  const speaker = hasSpeaker ? line.speaker : null;
  const make = () =>
    element(
      "li",
      { className, style, title: line.text, dataset: { position } },
      element("span", { className: "mark", title: MARK_TITLES[mark] ?? "" }, MARKS[mark] ?? ""),
      element("span", { className: "figure" }, figure),
      speaker && element("span", { className: "speaker" }, speaker),
      element("span", { className: "words" }, textOf(line)),
      hasTag && unsavedTag(),
    );
  return [[position, className, figure, speaker, line.text, hasTag], make];
}

export const unsavedTag = () => element("span", { className: "unsaved" }, "unsaved");

export function progressOf(done, total, verb) {
  const bar = element("progress", { value: done, max: Math.max(1, total) });
  return [element("span", {}, `${number(done)} of ${number(total)} ${verb}`), bar];
}

/** Call back with the number of a row when it is pressed. A click would be lost if the row were redrawn under it. */
export function onRowPressed(list, callback) {
  list.addEventListener("mousedown", (event) => {
    const position = event.target.closest("[data-position]")?.dataset.position;
    if (event.button === 0 && position !== undefined) callback(Number(position));
  });
}
