// The last few answers of the server, including those that are still on their way.

export class Cache {
  #entries = new Map();
  #size;

  constructor(size) {
    this.#size = size;
  }

  keys() {
    return [...this.#entries.keys()];
  }

  /** A promise of the key's value. One that fails is forgotten, so that it is asked for again. */
  get(key, load) {
    const promise = this.#entries.get(key) ?? load();
    this.#entries.delete(key);
    this.#entries.set(key, promise);
    promise.catch(() => this.#entries.get(key) === promise && this.#entries.delete(key));
    if (this.#entries.size > this.#size) this.#entries.delete(this.keys()[0]);
    return promise;
  }

  clear() {
    this.#entries.clear();
  }
}
