// The pieces that the overview's charts are made of. Each chart is a table, so its figures can be read and copied.

import { act } from "../actions/acting.js";
import { reviewWith } from "../actions/places.js";
import { element } from "../basics/dom.js";
import { cssPercent } from "./placing.js";

export function card(title, explanation, contents, { isWide = false } = {}) {
  const className = isWide ? "card wide" : "card";
  return element("section", { className }, element("h2", {}, title), element("p", {}, explanation), contents);
}

/** The second column holds the bars, and takes all the room that the others leave. */
export function table(headings, rows) {
  const cells = (tag, values) =>
    values.map((value, column) => element(tag, { className: column === 1 ? "bar-cell" : "" }, value));
  const body = rows.map(({ values, className = "" }) => element("tr", { className }, cells("td", values)));
  return element("table", {}, element("tr", {}, cells("th", headings)), body);
}

/** Each part has the `share` of the bar that it fills, the `className` of its colour, and a `title`. */
export function bar(parts) {
  const piece = ({ share, className, title = "" }) =>
    element("span", { className, title, style: { width: cssPercent(share) } });
  return element("div", { className: "bar" }, parts.map(piece));
}

export function legend(entries) {
  const entry = ({ className, name }) =>
    element("span", {}, element("span", { className: `swatch ${className}` }), name);
  return element("div", { className: "legend" }, entries.map(entry));
}

/** A name that leads to the review of its lines. */
export function linkToLines(name, filters) {
  const onclick = () => act(() => reviewWith(filters));
  return element("button", { type: "button", className: "link", title: `Review these lines: ${name}`, onclick }, name);
}
