// What the audit has found, as a card of the overview.

import { act } from "../actions/acting.js";
import { openTab } from "../actions/places.js";
import { button, element } from "../basics/dom.js";
import { number, percent } from "../basics/wording.js";
import { card, table } from "./charts.js";
import { cssPercent } from "./placing.js";

const TITLE = "How often the times are wrong";

export function auditCard(figures) {
  if (!figures?.sentences.length) {
    const explanation =
      "This has not been measured. An audit measures it from your verdicts on a random sample of lines.";
    const start = button("Go to the audit", () => act(() => openTab("audit")));
    return card(TITLE, explanation, start, { isWide: true });
  }
  const parts = [figures.whole, ...figures.by_age, ...figures.by_min_confidence];
  const scale = Math.max(0.01, ...parts.map((part) => part.errors?.high ?? 0));
  const chart = (heading, own) =>
    table(
      [heading, `0 to ${percent(scale)}`, "Errors", "95% interval", "Heard", "Lines"],
      own.map((part) => ({ values: cellsOf(part, scale) })),
    );
  const charts = [
    chart("Age", [figures.whole, ...figures.by_age]),
    figures.by_min_confidence.length > 0 && chart("min_confidence", figures.by_min_confidence),
  ];
  return card(TITLE, figures.sentences.join(" "), element("div", { className: "side-by-side" }, charts), {
    isWide: true,
  });
}

function cellsOf({ name, errors, heard, lines }, scale) {
  if (!errors) return [name, "", "", "", number(heard), number(lines)];
  const at = (share) => cssPercent(share / scale);
  const plot = element(
    "div",
    { className: "bar" },
    element("span", { className: "interval", style: { left: at(errors.low), width: at(errors.high - errors.low) } }),
    element("span", { className: "estimate", style: { left: at(errors.estimate) } }),
  );
  const interval = `${percent(errors.low, 1)} to ${percent(errors.high, 1)}`;
  return [name, plot, percent(errors.estimate, 1), interval, number(heard), number(lines)];
}
