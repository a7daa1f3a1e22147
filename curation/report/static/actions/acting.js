// Actions run one at a time, so that a quick key press never lands on a line that is still loading.

import { changed, complain, state } from "../state.js";

let last = Promise.resolve();
let unfinished = 0;

export const isBusy = () => unfinished > 0;

/** For what the listener asks for. It takes down the notice of the action before it. */
export function act(action) {
  actQuietly(() => {
    state.notice = null;
    return action();
  });
}

/** An error that the action throws becomes the notice. */
export function actQuietly(action) {
  unfinished += 1;
  last = last
    .then(action)
    .catch(complain)
    .finally(() => {
      unfinished -= 1;
      changed();
    });
}
