"""Properties of the page's own algorithms. They run in the browser, from the files that the server sends."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

in_one_tab = settings(max_examples=50, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def run(open_tab):
    """Runs a function of a module's exports and of some JSON."""
    page = open_tab("styles/page.css").page  # any address of the server will do, and this one starts no script
    return lambda module, function, value: page.evaluate(
        f"async (value) => ({function})(await import('../{module}'), value)", value
    )


USE_HISTORY = """({History}, actions) => {
  const history = new History();
  const values = [0, 0, 0];
  return actions.map((action) => {
    if (typeof action === "string") history[action]();
    else history.apply({get: () => values[action[0]], set: (value) => (values[action[0]] = value)}, action[1]);
    return [...values];
  });
}"""


@in_one_tab
@given(st.lists(st.sampled_from(["undo", "redo"]) | st.tuples(st.integers(0, 2), st.integers(0, 3)), max_size=30))
def test_undo_and_redo_walk_through_the_states_that_there_have_been(run, actions):
    timeline = [[0, 0, 0]]
    now = 0
    expected = []
    for action in actions:
        if action == "undo":
            now = max(0, now - 1)
        elif action == "redo":
            now = min(len(timeline) - 1, now + 1)
        elif timeline[now][action[0]] != action[1]:
            timeline = [*timeline[: now + 1], list(timeline[now])]
            now += 1
            timeline[now][action[0]] = action[1]
        expected.append(timeline[now])
    assert run("basics/history.js", USE_HISTORY, actions) == expected


# The stand-in for the file keeps the rule that tests of the real server check: a value replaces only the expected one.
USE_OUTBOX = """async ({Outbox}, events) => {
  const file = {a: 0, b: 0};
  const known = {...file};
  let outbox = new Outbox(() => {});
  const overwritten = [];
  const flush = (fault) => outbox.flush(async (change) => {
    if (fault === "request lost") throw {status: 0};
    const present = file[change.key];
    if (present !== change.expected && present !== change.value) throw {status: 409, present};
    if (present < 0) overwritten.push(present);
    file[change.key] = change.value;
    if (fault === "answer lost") throw {status: 0};
  }, (change) => (known[change.key] = change.value)).catch(() => {});
  for (const [event, key, value] of events) {
    const shown = outbox.waiting.findLast((change) => change.key === key)?.value ?? known[key];
    if (event === "edit") outbox.add({key, value, expected: shown});
    else if (event === "other tab") file[key] = -value;
    else if (event === "reload") {
      const stored = JSON.stringify(outbox.changes);
      outbox = new Outbox(() => {});
      outbox.adopt(JSON.parse(stored));
    } else await flush(event);
  }
  await flush();
  return {file, overwritten, waiting: outbox.waiting.length, held: outbox.held.map((one) => [one.key, one.value])};
}"""
EVENTS = ["edit", "edit", "edit", "sent", "request lost", "answer lost", "reload", "other tab"]


@in_one_tab
@given(st.lists(st.tuples(st.sampled_from(EVENTS), st.sampled_from("ab"), st.integers(1, 3)), max_size=25))
def test_the_last_edit_is_saved_or_held_as_a_conflict_whatever_is_lost_on_the_way(run, events):
    outcome = run("saving/outbox.js", USE_OUTBOX, events)
    assert (outcome["waiting"], outcome["overwritten"]) == (0, [])
    for key in "ab":
        own = [(event, value) for event, other, value in events if other == key and event in ("edit", "other tab")]
        held = [value for other, value in outcome["held"] if other == key]
        if all(event == "edit" for event, _ in own):
            assert (outcome["file"][key], held) == (own[-1][1] if own else 0, [])
        elif own[-1][0] == "edit":
            assert held == [own[-1][1]]


@in_one_tab
@given(st.integers(0, 48 * 3_600_000), st.text("0123456789:., se-", max_size=8))
def test_a_time_reads_back_as_it_was_written_and_other_text_gives_a_time_or_nothing(run, ms, text):
    function = "({clock, parseTime}, [ms, text]) => [clock(ms), String(ms / 1000), text].map(parseTime)"
    written, in_seconds, other = run("basics/wording.js", function, [ms, text])
    assert written == in_seconds == ms
    assert other is None or (other >= 0 and other == int(other) and not set(text) & set("e-"))


PROPOSE = """({propose}, lines) =>
  lines.map((line, index) => (line.span ? null : propose(lines, index, (one) => one.span, [], 100000).span))"""


@in_one_tab
@given(st.lists(st.tuples(st.booleans(), st.integers(1, 6)), min_size=1, max_size=10))
def test_lines_with_no_times_are_proposed_in_order_between_their_neighbours(run, shapes):
    lines = [
        {
            "text": "word " * words,
            "span": {"start_ms": 5000 * n + 2000, "end_ms": 5000 * n + 3000} if is_timed else None,
        }
        for n, (is_timed, words) in enumerate(shapes, 1)
    ]
    spans = [
        proposed or line["span"]
        for line, proposed in zip(lines, run("basics/proposal.js", PROPOSE, lines), strict=True)
    ]
    edges = [0, *(span[edge] for span in spans for edge in ("start_ms", "end_ms")), 100_000]
    assert edges == sorted(set(edges))
