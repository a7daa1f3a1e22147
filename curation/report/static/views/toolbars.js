// The buttons, and the list of keys.

import { act } from "../actions/acting.js";
import { button, byId, element, fill } from "../basics/dom.js";
import { groupsOfTab } from "../commands.js";
import { state } from "../state.js";

const KEY_NAMES = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc", Space: "space" };
const POINTER_HELP = [
  [["drag"], "Move an edge or the line. Anywhere else, draw its span."],
  [["click"], "Place the playhead, or hear a word or a vote."],
  [["wheel"], "Zoom. With Shift, or by dragging the ruler, pan."],
];

const buttons = new Map(); // of each command

export function drawToolbars() {
  const { tab } = document.body.dataset;
  for (const id of ["sound-tools", "line-tools"]) {
    fill(byId(id), tab, () =>
      groupsOfTab()
        .filter((group) => group.toolbar === id)
        .map(buttonGroup),
    );
  }
  for (const [command, made] of buttons) {
    const label = typeof command.label === "function" ? command.label() : command.label;
    fill(made, label, () => [element("kbd", {}, keyName(command.keys[0])), label]);
    made.disabled = command.isDisabled?.() ?? false;
    made.ariaPressed = command.isOn?.() ?? null;
  }
  fill(byId("help"), tab, help);
}

function buttonGroup(group) {
  const labelled = group.commands.filter((command) => command.label);
  for (const command of labelled) {
    // The second click of a double click would land on the next line.
    const onClick = (event) => (event.detail < 2 || command.repeats) && act(() => command.run(command.keys[0]));
    buttons.set(command, Object.assign(button("", onClick), { title: command.help }));
  }
  return element(
    "div",
    {},
    labelled.map((command) => buttons.get(command)),
  );
}

function help() {
  const keysOf = (command) => (command.shownKeys ?? command.keys.slice(0, 2)).map(keyName);
  const sections = groupsOfTab().map((group) =>
    helpSection(
      group.name,
      group.commands.map((command) => [keysOf(command), command.help]),
    ),
  );
  if (state.tab === "review") sections.push(helpSection("With the pointer", POINTER_HELP));
  return [element("div", { className: "key-groups" }, sections), button("Close", () => byId("help").close())];
}

function helpSection(name, entries) {
  const items = entries.flatMap(([keys, text]) => [
    element(
      "dt",
      {},
      keys.map((key) => element("kbd", {}, key)),
    ),
    element("dd", {}, text),
  ]);
  return element("section", {}, element("h2", {}, name), element("dl", {}, items));
}

const keyName = (key) => key.replace(/[A-Z]\w+$/, (name) => KEY_NAMES[name] ?? name);

byId("show-help").addEventListener("click", () => byId("help").showModal());
