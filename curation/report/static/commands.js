// Every command, with its keys. The buttons and the list of keys are made from this table too.

import { isAuditFormShown, judge, linesHeard, openSampled, stepInSample } from "./actions/auditing.js";
import { accept, BOTH_EDGES, clearEdit, reject, setEdgeAtPlayhead, tryOpinion } from "./actions/editing.js";
import { movePlayhead, playFromPlayhead, playOrStop, playView } from "./actions/listening.js";
import { openNextUnreviewed, stepInQueue, stepInTranscript } from "./actions/navigating.js";
import { nudge } from "./actions/nudging.js";
import { openTab, reviewLine, TABS } from "./actions/places.js";
import { selectedLine, selectedSpan } from "./actions/shown.js";
import { currentHistory, redo, undo } from "./actions/undoing.js";
import { pan, viewSpan, zoom } from "./actions/viewport.js";
import { byId } from "./basics/dom.js";
import { changeSpeed, isPlaying, player, stop, toggleLoop, toggleLouder } from "./sound/player.js";
import { state } from "./state.js";

const STEP_MS = 50;
const FINE_STEP_MS = 10;
const ZOOM_FACTOR = 1.6;
const PAN_SHARE = 0.4;
const PLAYHEAD_SHARE = 0.01;

const REVIEW = ["review"];
const AUDIT = ["audit"];
const EDITOR = ["review", "audit"];

const towards = (key) => (/Left|,|Up|</.test(key) ? -1 : 1);
const stepOf = (key) => towards(key) * (key.includes("Alt") ? FINE_STEP_MS : STEP_MS);

/** A command that changes the view needs a line to be in it. */
const withLine = (action) => (key) => selectedLine() && action(key);

// A command has `keys`, a `help` sentence, and `run`, which is given the key. Only one that `repeats` acts again while
// its key is held. One with a `label` is also a button, which may be `isOn` or `isDisabled`. One with a `field` has
// no `run`, and only puts the focus there.
export const COMMAND_GROUPS = [
  {
    name: "Listen",
    tabs: EDITOR,
    toolbar: "sound-tools",
    commands: [
      {
        keys: ["Space"],
        label: () => (isPlaying() ? "Stop" : "Play"),
        help: "Play the line, or stop.",
        run: playOrStop,
      },
      { keys: ["c"], label: "Context", help: "Play all that is in view.", run: playView },
      { keys: ["p"], help: "Play from the playhead.", run: playFromPlayhead },
      { keys: ["Escape"], help: "Stop, or leave a field.", run: stop },
      { keys: ["l"], label: "Loop", help: "Play again and again.", run: toggleLoop, isOn: () => player.isLooping },
      {
        keys: ["s"],
        label: () => `${player.speed}×`,
        help: "Change the speed, at the same pitch.",
        run: changeSpeed,
        isOn: () => player.speed !== 1,
      },
      {
        keys: ["b"],
        label: "Louder",
        help: "Amplify faint speech, and its waveform.",
        run: toggleLouder,
        isOn: () => player.isLouder,
      },
      {
        keys: ["<", ">"],
        help: "Move the playhead.",
        run: withLine((key) => movePlayhead(towards(key) * PLAYHEAD_SHARE)),
        repeats: true,
      },
    ],
  },
  {
    name: "Look",
    tabs: EDITOR,
    toolbar: "sound-tools",
    commands: [
      {
        keys: ["g"],
        label: "Spectrogram",
        help: "Show or hide the spectrogram.",
        run: () => Object.assign(state, { hasSpectrogram: !state.hasSpectrogram }),
        isOn: () => state.hasSpectrogram,
      },
      { keys: ["+", "="], label: "In", help: "Zoom in.", run: withLine(() => zoom(ZOOM_FACTOR)), repeats: true },
      { keys: ["-"], label: "Out", help: "Zoom out.", run: withLine(() => zoom(1 / ZOOM_FACTOR)), repeats: true },
      { keys: ["0"], label: "Line", help: "Bring the line back into view.", run: () => viewSpan(selectedSpan()) },
      {
        keys: ["PageUp", "PageDown"],
        help: "Pan to earlier or later sound.",
        run: withLine((key) => pan(towards(key) * PAN_SHARE)),
        repeats: true,
      },
    ],
  },
  {
    name: "Decide",
    tabs: REVIEW,
    toolbar: "line-tools",
    commands: [
      { keys: ["a"], label: "Accept", help: "Accept the times that you have heard, and go on.", run: accept },
      { keys: ["r"], label: "Reject", help: "Reject the line, and go on.", run: reject },
      { keys: ["x"], label: "Clear", help: "Take away the line's edit.", run: clearEdit },
    ],
  },
  {
    name: "Judge",
    tabs: AUDIT,
    toolbar: "line-tools",
    commands: [
      {
        keys: ["a"],
        label: "Right",
        help: "It is the line, and both edges are within 250 ms.",
        run: () => judge("right"),
      },
      { keys: ["e"], label: "Edge off", help: "It is the line, but an edge is further off.", run: () => judge("edge") },
      { keys: ["r"], label: "Wrong", help: "It is mostly something else.", run: () => judge("wrong") },
      { keys: ["d"], label: "Cannot tell", help: "You cannot tell, or cannot play it.", run: () => judge("unsure") },
    ],
  },
  {
    name: "Undo",
    tabs: EDITOR,
    toolbar: "line-tools",
    commands: [
      {
        keys: ["u", "Ctrl+z"],
        label: "Undo",
        help: "Undo your last change, on whichever line.",
        run: undo,
        isDisabled: () => !currentHistory().last,
      },
      {
        keys: ["y", "Ctrl+y", "Ctrl+Shift+z"],
        label: "Redo",
        help: "Redo it.",
        run: redo,
        isDisabled: () => !currentHistory().canRedo,
      },
    ],
  },
  {
    name: "Set times",
    tabs: REVIEW,
    commands: [
      {
        keys: ["ArrowLeft", "ArrowRight", "Alt+ArrowLeft", "Alt+ArrowRight"],
        shownKeys: ["ArrowLeft", "ArrowRight"],
        help: `Move the start by ${STEP_MS} ms, or with Alt by ${FINE_STEP_MS} ms.`,
        run: (key) => nudge(["start_ms"], stepOf(key)),
        repeats: true,
      },
      {
        keys: ["Shift+ArrowLeft", "Shift+ArrowRight", "Alt+Shift+ArrowLeft", "Alt+Shift+ArrowRight"],
        shownKeys: ["Shift+ArrowLeft", "Shift+ArrowRight"],
        help: "Move the end.",
        run: (key) => nudge(["end_ms"], stepOf(key)),
        repeats: true,
      },
      { keys: [",", "."], help: "Move the whole line.", run: (key) => nudge(BOTH_EDGES, stepOf(key)), repeats: true },
      { keys: ["["], help: "Put the start at the playhead.", run: withLine(() => setEdgeAtPlayhead("start_ms")) },
      { keys: ["]"], help: "Put the end at the playhead.", run: withLine(() => setEdgeAtPlayhead("end_ms")) },
      { keys: ["t"], help: "Type the times.", field: "start_ms" },
      {
        keys: [..."123456789"],
        shownKeys: ["1", "2", "3"],
        help: "Try the times of that row: the bullet, or a vote.",
        run: (key) => tryOpinion(Number(key) - 1),
      },
    ],
  },
  {
    name: "Go",
    tabs: REVIEW,
    toolbar: "line-tools",
    commands: [
      { keys: ["k"], label: "Back", help: "The line before, in the queue.", run: () => stepInQueue(-1), repeats: true },
      { keys: ["j"], label: "Next", help: "The next line of the queue.", run: () => stepInQueue(1), repeats: true },
      { keys: ["n"], label: "Next unreviewed", help: "The next line that has no edit.", run: openNextUnreviewed },
      {
        keys: ["ArrowUp", "ArrowDown"],
        help: "The line before or after, in the transcript.",
        run: (key) => stepInTranscript(towards(key)),
        repeats: true,
      },
      { keys: ["/"], help: "Search. Tab then leads to the filters.", field: "words" },
    ],
  },
  {
    name: "Go",
    tabs: AUDIT,
    toolbar: "line-tools",
    commands: [
      { keys: ["k"], label: "Back", help: "The line before.", run: () => stepInSample(-1), repeats: true },
      { keys: ["j"], label: "Next", help: "The next line.", run: () => stepInSample(1), repeats: true },
      { keys: ["n"], help: "The first line that has no verdict.", run: () => openSampled(linesHeard()) },
      {
        keys: ["f"],
        label: "Correct",
        help: "Correct this line in the review.",
        run: () => reviewLine(selectedLine()),
      },
    ],
  },
  {
    name: "Page",
    tabs: TABS,
    commands: [
      {
        keys: ["v"],
        help: "Go to the next tab.",
        run: () => openTab(TABS[(TABS.indexOf(state.tab) + 1) % TABS.length]),
      },
      { keys: ["?"], help: "Show these keys.", run: () => byId("help").showModal() },
    ],
  },
];

export const groupsOfTab = () =>
  COMMAND_GROUPS.filter((group) => group.tabs.includes(isAuditFormShown() ? "overview" : state.tab));
