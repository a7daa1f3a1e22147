// The search, the recording picker and the other filters of the queue.

import { act } from "../actions/acting.js";
import { applyFilters } from "../actions/navigating.js";
import { byId, fill } from "../basics/dom.js";
import { number } from "../basics/wording.js";
import { NO_FILTERS, state } from "../state.js";

const TYPING_PAUSE_MS = 250;
const MOST_SUGGESTIONS = 100;
const WORK_STATUSES = {
  unreviewed: "Not reviewed",
  accepted: "Accepted",
  rejected: "Rejected",
  misfit: "Edit no longer fits",
  "audit error": "Failed the audit",
  "in a clip": "In a clip",
  "left out": "In no clip",
};

const words = byId("words");
const picker = byId("within");
let typing = null;
let overviewShown = null;
let filtersShown = null;

export function drawFilters() {
  if (state.overview !== overviewShown) fillChoices();
  if (state.overview === overviewShown && state.filters === filtersShown) return;
  overviewShown = state.overview;
  filtersShown = state.filters;
  for (const name of Object.keys(NO_FILTERS)) {
    const control = byId(name);
    const isBeingTypedIn = control === document.activeElement && control.type === "search";
    if (control.type === "checkbox") control.checked = state.filters[name] !== "";
    else if (!isBeingTypedIn) control.value = state.filters[name];
    control.classList.toggle("set", state.filters[name] !== "");
  }
}

function fillChoices() {
  const { overview } = state;
  const named = (groups) => groups.filter(({ name }) => name !== null).map(({ name }) => [name, name]);
  const withCounts = (counts) => Object.entries(counts).map(([name, count]) => [name, `${name} (${number(count)})`]);
  const reasons = Object.assign({}, ...overview.stages.map((stage) => stage.reasons));
  const choices = {
    child: [["", "All children"], ...named(overview.by_child)],
    age: [["", "All ages"], ...named(overview.by_age).map(([name]) => [name, `Age ${name}`])],
    status: [["", "Any status"], ...Object.entries(WORK_STATUSES), ...withCounts(overview.statuses)],
    reason: [["", "Any reason"], ...withCounts(reasons)],
  };
  for (const [name, options] of Object.entries(choices)) {
    fill(byId(name), options, () => options.map(([value, label]) => new Option(label, value)));
  }
  suggestRecordings();
}

function setFilter(name, value) {
  act(() => value !== state.filters[name] && applyFilters({ ...state.filters, [name]: value }));
}

function recordingsLike(text) {
  return state.overview.recordings.filter((id) => id.toLowerCase().includes(text.trim().toLowerCase()));
}

function suggestRecordings() {
  const found = recordingsLike(picker.value).slice(0, MOST_SUGGESTIONS);
  fill(byId("recordings"), found, () => found.map((id) => new Option(id, id)));
}

/** Enter takes the recording that the typed text names, if it names only one. */
function pickTypedRecording() {
  const found = state.overview.recordings.includes(picker.value) ? [picker.value] : recordingsLike(picker.value);
  if (picker.value !== "" && found.length !== 1) {
    const problem = `${number(found.length)} recordings have "${picker.value}" in their names. Choose one from the list.`;
    act(() => Promise.reject(new Error(problem)));
    return;
  }
  picker.value &&= found[0];
  picker.blur();
  setFilter("within", picker.value);
}

picker.addEventListener("input", (event) => {
  suggestRecordings();
  const isFromList = !event.data || event.data === picker.value; // a name being typed may go on to be a longer one
  if (picker.value === "") setFilter("within", "");
  else if (isFromList && state.overview.recordings.includes(picker.value)) pickTypedRecording();
});
picker.addEventListener("keydown", (event) => event.key === "Enter" && pickTypedRecording());

words.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => setFilter("words", words.value.trim()), TYPING_PAUSE_MS);
});
words.addEventListener("keydown", (event) => event.key === "Enter" && words.blur());
words.addEventListener("blur", () => {
  clearTimeout(typing);
  if (words.value.trim() !== state.filters.words) setFilter("words", words.value.trim());
});

for (const control of document.querySelectorAll("#filters select")) {
  control.addEventListener("change", () => setFilter(control.id, control.value));
}
for (const control of document.querySelectorAll("#filters [type=checkbox]")) {
  control.addEventListener("change", () => setFilter(control.id, control.checked ? "yes" : ""));
}
