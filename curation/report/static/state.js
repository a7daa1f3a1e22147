// What the page is showing. Actions change it and call `changed`, and the views then draw it.

export const NO_FILTERS = {
  words: "",
  within: "",
  child: "",
  age: "",
  status: "",
  reason: "",
  everyone: "",
  in_order: "",
};

export const state = {
  tab: "review", // or "audit" or "overview"
  overview: null,
  notice: null, // {text, isProblem}: what the last action did, or why it did nothing

  filters: { ...NO_FILTERS },
  queue: { total: 0, first: 0, lines: [], reviewed: 0, to_review: 0 }, // one page of it
  place: null, // the line of the queue from which "next" goes on
  list: "queue", // or "transcript": where the selected line was chosen, and so where the next one comes from

  selection: null, // the one selected line. Every view shows it, and every command acts on it
  line: null, // that line with its recording, once they have loaded
  lineProblem: null, // why they could not be loaded
  details: null, // its words, votes and status
  viewport: null, // the span of the recording that is drawn
  dragged: null, // the span that the pointer is making
  soundAttempt: 0, // raised to draw the sound again after a failure
  hasSpectrogram: true,

  audit: null,
  auditPosition: 0,
  auditFigures: null,
  isAuditFormOpen: false,
};

const views = [];
let isDrawPending = false;

export function onChange(draw) {
  views.push(draw);
}

/** The changes of one action are drawn once, after it has started any sound, unless it has to wait for the server. */
export function changed() {
  if (isDrawPending) return;
  isDrawPending = true;
  setTimeout(() => {
    isDrawPending = false;
    for (const draw of views) draw();
  });
}

export function say(text) {
  state.notice = { text, isProblem: false };
  changed();
}

export function complain(error) {
  state.notice = { text: error.message, isProblem: true };
  changed();
}
