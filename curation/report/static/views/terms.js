// The words that the page uses, defined where they are met.

import { element } from "../basics/dom.js";
import { card } from "./charts.js";

const TERMS = {
  Line: "What one speaker says at a time, as the transcript has it.",
  Clip: "A stretch of a recording that holds one line, or several that follow each other, with some padding.",
  Config:
    "A set of clips. The general config has the transcript's own text. The asr config has what was said, and fewer clips.",
  Bullet: "The times that the transcript itself gives for a line.",
  Confidence: "The aligner's own estimate of the chance that both edges of a line are within 250 ms of the truth.",
  Vote: "Where one of BEACON's recognisers puts a line.",
  Original: "A line that has its bullet's times, unchecked.",
  Verified: "A line whose new times agree with its bullet.",
  Recovered: "A line that has new times, where its bullet was absent or disagreed.",
  Reviewed: "A line whose times a listener has accepted.",
  Unresolved: "A line that has no times, and so is in no clip.",
  Unknown: "The child and age of a recording that gave no clip, because only clips record them.",
};

export function termsCard() {
  const items = Object.entries(TERMS).flatMap(([term, meaning]) => [
    element("dt", {}, term),
    element("dd", {}, meaning),
  ]);
  return card(
    "Terms",
    "Your edits change these figures when the release is next made.",
    element("dl", { className: "terms" }, items),
  );
}
