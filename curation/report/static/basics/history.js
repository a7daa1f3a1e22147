// Undo and redo. A slot is anything that has `get()` and `set(value)`, such as the edit of one line.

import { isSame } from "./values.js";

export class History {
  #done = [];
  #undone = [];

  /** The step that `undo` would take back. */
  get last() {
    return this.#done.at(-1);
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  /** Set a slot. The step is joined to the last one if that is the one given, so that they are undone together. */
  apply(slot, value, joinTo = null) {
    const before = slot.get();
    if (isSame(before, value)) return joinTo;
    const isJoined = joinTo !== null && joinTo === this.last && isSame(joinTo.after, before);
    slot.set(value);
    this.#undone = [];
    if (isJoined) joinTo.after = value;
    else this.#done.push({ slot, before, after: value });
    return this.last;
  }

  undo() {
    return this.#move(this.#done, this.#undone, "after", "before");
  }

  redo() {
    return this.#move(this.#undone, this.#done, "before", "after");
  }

  /** Undo the last step so that it cannot be redone. */
  takeBack() {
    if (this.undo()?.isRestored) this.#undone.pop();
  }

  clear() {
    this.#done = [];
    this.#undone = [];
  }

  /** Null if there is no step. A slot that someone else has set since is left alone, and its step is dropped. */
  #move(from, to, expected, wanted) {
    const step = from.pop();
    if (!step) return null;
    const isRestored = isSame(step.slot.get(), step[expected]);
    if (isRestored) {
      step.slot.set(step[wanted]);
      to.push(step);
    }
    return { slot: step.slot, isRestored };
  }
}
