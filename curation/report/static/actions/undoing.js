// Undo and redo, as commands. The review and the audit each have their own history.

import { stop } from "../sound/player.js";
import { say, state } from "../state.js";
import { auditHistory } from "./auditing.js";
import { editHistory } from "./editing.js";

export const currentHistory = () => (state.tab === "audit" ? auditHistory : editHistory);

export const undo = () => showOutcome(currentHistory().undo(), "undo", "Undone");
export const redo = () => showOutcome(currentHistory().redo(), "redo", "Redone");

async function showOutcome(outcome, verb, done) {
  if (!outcome) throw new Error(`There is nothing to ${verb}.`);
  stop();
  await outcome.slot.show();
  if (!outcome.isRestored) throw new Error("Another tab or listener has changed this line since, so it is left alone.");
  say(`${done}. ${outcome.slot.describe()}`);
}
