// The yield of the release. Every bar counts lines, so that any two figures can be compared.

import { button, byId, fill } from "../basics/dom.js";
import { counted, number, percent } from "../basics/wording.js";
import { work } from "../saving/work.js";
import { changed, state } from "../state.js";
import { auditCard } from "./audit_figures.js";
import { bar, card, legend, linkToLines, table } from "./charts.js";
import { FIRST_CLIP_STAGE, TIMED, UNTIMED } from "./stages.js";
import { termsCard } from "./terms.js";

const FEW_CHILDREN = 12;
let areAllChildrenShown = false;

export function drawOverview() {
  if (state.tab !== "overview") return;
  const { overview } = state;
  fill(byId("overview"), [work.release, state.auditFigures, areAllChildrenShown], () => [
    funnelCard(),
    auditCard(state.auditFigures),
    groupsCard("By age", "The child's age in years.", overview.by_age, (name) => linkToLines(name, { age: name })),
    groupsCard(
      "By confidence",
      "The aligner's confidence in each line.",
      overview.by_confidence,
      (name) => name ?? "none",
    ),
    childrenCard(),
    termsCard(),
  ]);
}

const sum = (counts) => counts.reduce((total, count) => total + count, 0);
const keptShare = (lines) => sum(lines.slice(FIRST_CLIP_STAGE)) / sum(lines);

/** The name and colour of each stage at which a line can end. */
function stages() {
  const { configs } = state.overview;
  const inClips = configs.map(({ name }, position) =>
    position === configs.length - 1
      ? { name: `in a clip of ${name}`, className: "in-last-config" }
      : { name: `in a clip of ${name} only`, className: "in-a-clip" },
  );
  return [{ name: "no times", className: "untimed" }, { name: "times, but no clip", className: "timed" }, ...inClips];
}

function funnelCard() {
  const { overview } = state;
  const counts = overview.stages.map((stage) => stage.lines);
  const total = sum(counts);
  const row = (name, lines, colour, className) => ({
    className,
    values: [name, bar([{ share: lines / total, className: colour }]), number(lines), percent(lines / total, 1)],
  });
  const rows = overview.stages.flatMap((stage, position) => {
    const colour = position === UNTIMED || position === TIMED ? "on-the-way" : stages()[position].className;
    const losses = Object.entries(stage.reasons).sort(([, a], [, b]) => b - a);
    return [
      row(stepName(position), sum(counts.slice(position)), colour, "step"),
      ...losses.map(([reason, lines]) =>
        row(["less: ", linkToLines(reason, { reason })], lines, position === UNTIMED ? "untimed" : "timed", "loss"),
      ),
    ];
  });
  const chart = total > 0 && table(["Step", "", "Lines", "Share"], rows);
  return card("From lines to clips", funnelExplanation(total), chart, { isWide: true });
}

function stepName(stage) {
  if (stage === UNTIMED) return "In the transcripts";
  if (stage === TIMED) return "With times";
  return `In a clip of ${state.overview.configs[stage - FIRST_CLIP_STAGE].name}`;
}

function funnelExplanation(total) {
  const { all_lines: allLines, configs, absent_recordings: absent } = state.overview;
  const sentences = [
    allLines > 0
      ? `Of the transcripts' ${counted(allLines, "line")}, ${number(total)} are of the speakers whom clips are made of, ` +
        "and the charts count those. Click a reason, an age or a child to hear its lines."
      : "This release has no transcript lines.",
    ...configs.map(({ name, clips, length }) => `The ${name} config has ${counted(clips, "clip")} (${length}).`),
  ];
  const wholeLosses = Object.entries(absent).map(([reason, count]) => `${counted(count, "recording")} (${reason})`);
  if (wholeLosses.length > 0) sentences.push(`Left out whole, and so not counted: ${wholeLosses.join(", ")}.`);
  return sentences.join(" ");
}

function groupsCard(title, explanation, groups, labelOf, more = null) {
  if (groups.length === 0) return null;
  const barOf = (lines) =>
    stages().map(({ name, className }, stage) => ({
      share: lines[stage] / sum(lines),
      className,
      title: `${counted(lines[stage], "line")}: ${name}`,
    }));
  const rows = groups.map(({ name, lines }) => ({
    values: [labelOf(name), bar(barOf(lines).reverse()), number(sum(lines)), percent(keptShare(lines))],
  }));
  return card(title, explanation, [legend(stages().reverse()), table(["", "", "Lines", "In a clip"], rows), more]);
}

function childrenCard() {
  const children = state.overview.by_child.toSorted((a, b) => keptShare(a.lines) - keptShare(b.lines));
  const shown = areAllChildrenShown ? children : children.slice(0, FEW_CHILDREN);
  const showAll = () => {
    areAllChildrenShown = true;
    changed();
  };
  const more = shown.length < children.length && button(`Show all ${number(children.length)}`, showAll);
  const labelOf = (name) => (name === null ? "unknown" : linkToLines(name, { child: name }));
  return groupsCard(
    "By child",
    "The children who lose the largest share of their lines come first.",
    shown,
    labelOf,
    more,
  );
}
