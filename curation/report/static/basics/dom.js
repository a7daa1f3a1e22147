// Making elements. A release's text only ever becomes a text node, so it cannot become markup.

export const byId = (id) => document.getElementById(id);

/** Children may be in nested lists. Those that are null or false are left out. */
export function element(tag, { style = {}, dataset = {}, ...properties } = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  Object.assign(made.style, style);
  Object.assign(made.dataset, dataset);
  made.append(...present(children));
  return made;
}

export const button = (label, onclick) => element("button", { type: "button", onclick }, label);

/** The names whose values are true, as a class attribute. */
export function classes(choices) {
  return Object.keys(choices)
    .filter((name) => choices[name])
    .join(" ");
}

const shownInputs = new WeakMap();

/**
 * Give a parent new children, unless the inputs that they are made from are the same as last time. Children that were
 * replaced for no reason would lose the focus, or a click that had begun. Returns whether they were replaced.
 */
export function fill(parent, inputs, makeChildren) {
  const key = JSON.stringify(inputs);
  if (shownInputs.get(parent) === key) return false;
  shownInputs.set(parent, key);
  parent.replaceChildren(...present(makeChildren()));
  return true;
}

/** The same for a list, in which only the rows that have changed are made again. Each row is `[inputs, make]`. */
export function fillRows(list, rows) {
  const known = new Map([...list.children].map((row) => [shownInputs.get(row), row]));
  const wanted = rows.filter(Boolean).map(([inputs, make]) => {
    const key = JSON.stringify(inputs);
    const row = known.get(key) ?? make();
    known.delete(key);
    shownInputs.set(row, key);
    return row;
  });
  for (const unwanted of known.values()) unwanted.remove();
  wanted.forEach((row, position) => {
    if (list.children[position] !== row) list.insertBefore(row, list.children[position] ?? null);
  });
}

/** Text that is set again, even to the same words, makes the browser lay it out again. */
export function setText(parent, text) {
  fill(parent, text, () => [text]);
}

function present(children) {
  return children
    .flat(Number.POSITIVE_INFINITY)
    .filter((child) => child !== null && child !== undefined && child !== false);
}
