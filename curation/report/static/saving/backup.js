// A copy of the unsaved changes in the browser's own storage, which outlasts the tab and a crash.

export class Backup {
  hasFailed = false;
  #prefix;
  #name;

  /** Each tab has its own copy, and holds a lock of the same name for as long as it is open. */
  constructor(editsKey) {
    this.#prefix = `unsaved ${editsKey} `;
    this.#name = this.#prefix + crypto.randomUUID();
    navigator.locks.request(this.#name, () => new Promise(() => {}));
  }

  keep(changes) {
    try {
      if (changes.length > 0) localStorage.setItem(this.#name, JSON.stringify(packed(changes)));
      else localStorage.removeItem(this.#name);
      this.hasFailed = false;
    } catch {
      this.hasFailed = true; // the storage is full, which the page then says
    }
  }

  /** Hand over the changes of each other tab as soon as that tab is closed, which it may be already. */
  recover(adopt) {
    const names = Object.keys(localStorage).filter((name) => name.startsWith(this.#prefix) && name !== this.#name);
    for (const name of names) {
      navigator.locks.request(name, () => {
        const stored = localStorage.getItem(name);
        if (stored === null) return;
        localStorage.removeItem(name); // first, so that there is room for our own copy
        adopt(unpacked(JSON.parse(stored)));
      });
    }
  }
}

/** The hashes of a transcript are large, so the changes of one recording share them. */
export function packed(changes) {
  const transcripts = {};
  const rows = changes.map(({ transcript, ...change }) => {
    if (transcript) transcripts[change.transcriptKey] = transcript;
    return change;
  });
  return { rows, transcripts };
}

function unpacked({ rows, transcripts }) {
  return rows.map((change) => ({ ...change, transcript: transcripts[change.transcriptKey] }));
}
