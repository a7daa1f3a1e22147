// From a key press to its command.

import { act, isBusy } from "./actions/acting.js";
import { byId } from "./basics/dom.js";
import { groupsOfTab } from "./commands.js";

export function listenToKeys() {
  addEventListener("keydown", onKeyDown);
  // A control that was worked with the pointer gives the keys back. One that was reached with Tab keeps the focus.
  addEventListener("click", (event) => {
    if (event.detail > 0) event.target.closest("button, summary")?.blur();
  });
  let isPointerInUse = false;
  addEventListener("pointerdown", () => {
    isPointerInUse = true;
  });
  addEventListener("keydown", () => {
    isPointerInUse = false;
  });
  addEventListener("change", (event) => {
    if (isPointerInUse && event.target.matches("select, [type=checkbox]")) event.target.blur();
  });
}

function onKeyDown(event) {
  if (byId("help").open) return;
  if (event.key === "Escape") document.activeElement.blur();
  else if (isForFocusedControl(event)) return;
  const key = nameOf(event);
  const command = groupsOfTab()
    .flatMap((group) => group.commands)
    .find((one) => one.keys.includes(key));
  if (!command) return;
  event.preventDefault();
  if (command.field) {
    // This cannot wait for its turn among the actions, or the text that is typed next would be taken for commands.
    byId(command.field).focus();
    byId(command.field).select();
    return;
  }
  // A held key never decides about a line, and never runs ahead of the page.
  if (event.repeat && (!command.repeats || isBusy())) return;
  act(() => command.run(key));
}

function isForFocusedControl({ target, key }) {
  if (target.matches("[type=checkbox]")) return key === " ";
  if (target.matches("select")) return key === " " || key.length > 1;
  return target.matches("input");
}

/** Such as "a", "Space", "Shift+ArrowLeft" or "Ctrl+z". Caps Lock makes no difference. */
function nameOf(event) {
  const isCharacter = event.key.length === 1;
  const key = isCharacter ? event.key.toLowerCase().replace(" ", "Space") : event.key;
  // Many keyboards need AltGr or Option to type a bracket.
  const isTypedSymbol =
    isCharacter && /[^\p{L}\p{N} ]/u.test(key) && (event.altKey || event.getModifierState("AltGraph"));
  if (isTypedSymbol) return key;
  const hasControl = event.ctrlKey || event.metaKey;
  const hasShift = event.shiftKey && (hasControl || !isCharacter);
  return [hasControl && "Ctrl", event.altKey && "Alt", hasShift && "Shift", key].filter(Boolean).join("+");
}
