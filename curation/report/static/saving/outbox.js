// The changes that the server has not yet confirmed, in the order in which they were made.
//
// A change has the `key` of what it sets, the new `value`, and the value that it `expected` to replace. They are sent
// one at a time, so a change whose answer was lost can simply be sent again. One that the server turns down is `held`
// until the listener decides about it.

const BAD_REQUEST = 400;
const CONFLICT = 409;
const DEFECT = 500;
const FAULTS_OF_ONE_CHANGE = [BAD_REQUEST, CONFLICT, DEFECT]; // which must not keep the others waiting

export class Outbox {
  changes = [];
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
  }

  get waiting() {
    return this.changes.filter((change) => !change.held);
  }

  get held() {
    return this.changes.filter((change) => change.held);
  }

  add(change) {
    const last = this.changes.at(-1);
    const canMerge = last && !last.wasSent && last.key === change.key && last.release === change.release;
    if (canMerge) last.value = change.value;
    else this.changes.push(change);
    this.#onChange();
  }

  /** Take over what a tab that has been closed could not save. It is older than all of ours. */
  adopt(changes) {
    this.changes.unshift(...changes);
    this.#onChange();
  }

  /** Send all that is waiting. An error that trying again may cure is thrown, and its change stays first. */
  async flush(send, onSaved) {
    while (this.waiting.length > 0) {
      const [change] = this.waiting;
      change.wasSent = true;
      this.#onChange();
      try {
        onSaved(change, await send(change));
        this.#remove((other) => other === change || (other.held && other.key === change.key));
      } catch (error) {
        if (!FAULTS_OF_ONE_CHANGE.includes(error.status)) throw error;
        this.#hold(change, { message: error.message, isConflict: error.status === CONFLICT, present: error.present });
      }
    }
  }

  /** Send a held change again. After a conflict, it is to replace the other value. */
  insist(change) {
    if (change.held.isConflict) change.expected = change.held.present;
    change.held = null;
    this.#onChange();
  }

  discard(change) {
    this.#remove((other) => other === change);
  }

  /** The listener decides only about the newest change of each thing. */
  #hold(change, cause) {
    const isOlder = (other) => other !== change && other.held && other.key === change.key;
    change.held = cause;
    this.#remove(isOlder);
  }

  #remove(isUnwanted) {
    this.changes = this.changes.filter((change) => !isUnwanted(change));
    this.#onChange();
  }
}
