// Keeping the page and the server in step. One loop does it all, so that an old answer never overtakes a new one.

import { keyOf } from "../basics/values.js";
import { get, post } from "../server.js";
import { changed, state } from "../state.js";
import { Backup } from "./backup.js";
import { misfitsOf, noteSaved, outbox, requestOf, work, workChanged } from "./work.js";

const POLL_MS = 2000;
const RETRY_MS = 500;

export const sync = {
  problem: null, // why the server cannot be used
  releaseProblem: null,
  backup: null,
  // "release" when it has been made again, "work" or "audit" when a file has changed, and "back" when the server is.
  events: new EventTarget(),
};

const fileStates = { edits: null, audit: null }; // the server's keys of the files as the page knows them
let hasWorkChanged = false;
let wake = () => {};

export async function startSyncing() {
  await catchUp();
  sync.backup = new Backup(state.overview.edits_key);
  work.events.addEventListener("outbox", () => {
    sync.backup.keep(outbox.changes);
    if (!sync.problem) wake();
  });
  const recover = () => sync.backup.recover((changes) => outbox.adopt(changes));
  recover();
  addEventListener("focus", () => {
    recover();
    wake();
  });
  keepInStep();
}

async function keepInStep() {
  for (;;) {
    try {
      await outbox.flush((change) => post(change.file, requestOf(change)), onSaved);
      await catchUp();
      if (sync.problem) announce("back");
      sync.problem = null;
    } catch (error) {
      sync.problem = error.message;
    }
    changed();
    if (sync.problem || outbox.waiting.length === 0) await pause(sync.problem ? RETRY_MS : POLL_MS);
  }
}

function pause(ms) {
  return new Promise((resolve) => {
    wake = resolve;
    setTimeout(resolve, ms);
  });
}

/** If our change is the only one since the file was last read, there is no need to read it again. */
function onSaved(change, { before, after }) {
  const isOfThisRelease = change.release === work.release;
  const maySettleMisfit = misfitsOf(change.line).length > 0;
  if (isOfThisRelease) noteSaved(change);
  if (isOfThisRelease && !maySettleMisfit && before === fileStates[change.file]) fileStates[change.file] = after;
  hasWorkChanged = true;
}

async function catchUp() {
  const states = await get("states");
  const isNewRelease = states.release !== work.release;
  const [overview, edits, audit] = await Promise.all([
    isNewRelease && get("overview"),
    (isNewRelease || states.edits !== fileStates.edits) && get("edits"),
    (isNewRelease || states.audit !== fileStates.audit) && get("audit"),
  ]);

  sync.releaseProblem = states.problem;
  work.release = states.release;
  fileStates.edits = states.edits;
  fileStates.audit = states.audit;
  if (overview) state.overview = overview;
  if (edits) {
    work.edits = new Map(edits.edits.map((row) => [keyOf(row), row]));
    work.misfits = edits.misfits;
  }
  if (audit) state.audit = audit;
  if (edits || audit) workChanged();

  if (isNewRelease) announce("release");
  else if (edits || audit || hasWorkChanged) announce("work");
  if (audit) announce("audit");
  hasWorkChanged = false;
}

const announce = (name) => sync.events.dispatchEvent(new Event(name));
