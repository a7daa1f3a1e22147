// Text from a release only ever goes through textContent or a canvas, so it cannot become markup.
const CONTEXT_MS = 3000, STEP_MS = 50, LANE = 24, WAVE = 110, GUTTER = 84;
const COLOURS = { wave: "#7d8b99", bullet: "#f0d9a8", vote: "#d9cdf0", result: "#c5d8f2", current: "#7fb0f0", accept: "#8fd6a8", reject: "#f2a9a3" };
const $ = (id) => document.getElementById(id);
const sound = new AudioContext();
const edits = new Map();
const state = { filter: "", queue: [], total: 0, at: -1, id: null, recording: null, line: null, view: null, audio: null, playing: null };
let saving = Promise.resolve(), acting = Promise.resolve();

const keyOf = (line) => JSON.stringify([line.recording_id, line.utterance_index]);
const seconds = (ms) => (ms / 1000).toFixed(2);
const length = (hours) => (hours >= 0.1 ? `${hours.toFixed(2)} h` : `${Math.round(hours * 3600)} s`);

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function say(text, failed = false) {
  $("status").textContent = text;
  $("status").className = failed ? "failed" : "";
}

async function ask(name, query = {}, body) {
  const response = await fetch(`${name}?${new URLSearchParams(query)}`, body && { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

// One action at a time, so that a quick key press never lands on a line that is still loading.
function act(action) {
  acting = acting.then(action).catch((error) => say(error.message, true));
}

function spanOf(line) {
  const edit = edits.get(keyOf(line));
  if (edit?.verdict === "accept") return [edit.start_ms, edit.end_ms];
  return line.start_ms === null ? null : [line.start_ms, line.end_ms];
}

async function loadQueue(filter) {
  Object.assign(state, { filter, queue: [], total: Infinity, at: -1 });
  $("queue").replaceChildren();
  await goTo(0);
  if (state.total === 0) {
    $("text").textContent = "No timed lines of a child here.";
    if (filter) await show(filter, null);
  }
}

async function goTo(at) {
  if (at >= state.queue.length && state.queue.length < state.total) await extendQueue();
  if (at < 0 || at >= state.queue.length) return;
  $("queue").children[state.at]?.classList.remove("current");
  state.at = at;
  $("queue").children[at].classList.add("current");
  $("queue").children[at].scrollIntoView({ block: "nearest" });
  $("position").textContent = `${(at + 1).toLocaleString()} of ${state.total.toLocaleString()}`;
  await show(state.queue[at].recording_id, state.queue[at].utterance_index);
}

async function extendQueue() {
  const page = await (await ask("queue", { first: state.queue.length, id: state.filter })).json();
  state.total = page.total;
  for (const line of page.lines) {
    const at = state.queue.push(line) - 1;
    const item = element("li", element("b", line.confidence?.toFixed(2) ?? "–"), line.text);
    item.className = edits.get(keyOf(line))?.verdict ?? "";
    item.onclick = () => act(() => goTo(at).then(play));
    $("queue").append(item);
  }
}

async function show(id, index) {
  state.line = null;
  if (id !== state.id) {
    state.recording = await (await ask("recording", { id })).json();
    state.id = id;
  }
  const { lines } = state.recording;
  const line = lines.find((other) => other.utterance_index === index) ?? lines.find(spanOf);
  if (!line || !spanOf(line)) return;
  const [start, end] = spanOf(line);
  state.view = [Math.max(0, start - CONTEXT_MS), Math.min(state.recording.duration_ms, end + CONTEXT_MS)];
  const wav = await ask("audio", { id, start: state.view[0], end: state.view[1] });
  state.audio = await sound.decodeAudioData(await wav.arrayBuffer());
  state.line = line;
  draw();
}

function play(withContext) {
  if (!state.line) return;
  const [start, end] = withContext === true ? state.view : spanOf(state.line);
  state.playing?.stop();
  const source = (state.playing = new AudioBufferSourceNode(sound, { buffer: state.audio }));
  source.connect(sound.destination);
  source.start(0, (start - state.view[0]) / 1000, (end - start) / 1000);
  sound.resume();
}

function decide(verdict, span) {
  const { line } = state;
  const edit = { recording_id: line.recording_id, utterance_index: line.utterance_index, text: line.text, verdict };
  if (span) [edit.start_ms, edit.end_ms] = span;
  if (verdict) edits.set(keyOf(line), edit);
  else edits.delete(keyOf(line));
  const item = $("queue").children[state.queue.findIndex((other) => keyOf(other) === keyOf(line))];
  for (const name of ["accept", "reject"]) item?.classList.toggle(name, name === verdict);
  say("Saving");
  const thisSave = saving.then(() => ask("edit", {}, edit)).then(
    () => {
      if (saving === thisSave) say(`${edits.size} edits saved in ${state.editsPath}`); // no later edit is waiting
    },
    (error) => say(`Not saved: ${error.message}`, true),
  );
  saving = thisSave;
  draw();
}

function move(edge, byMs) {
  const span = spanOf(state.line);
  span[edge] += byMs;
  if (span[0] >= state.view[0] && span[1] <= state.view[1] && span[0] < span[1]) decide("accept", span);
}

function surface(id, height) {
  const canvas = $(id), scale = devicePixelRatio, width = canvas.clientWidth;
  Object.assign(canvas, { width: width * scale, height: height * scale });
  const pen = canvas.getContext("2d");
  pen.scale(scale, scale);
  Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
  return [pen, width];
}

function waveform(pen, peaks, left, width, height) {
  const top = Math.max(...peaks, 1e-4);
  pen.fillStyle = COLOURS.wave;
  peaks.forEach((peak, n) => {
    const size = Math.max(1, (peak / top) * height);
    pen.fillRect(left + (n * width) / peaks.length, (height - size) / 2, width / peaks.length, size);
  });
}

function draw() {
  const { line, recording, view } = state;
  if (!line) return;
  const span = spanOf(line), verdict = edits.get(keyOf(line))?.verdict;
  $("where").textContent = `${state.id}, line ${line.utterance_index}`;
  $("text").textContent = `${line.speaker}: ${line.text}`;
  const sureness = line.confidence === null ? "" : `, confidence ${line.confidence.toFixed(2)}`;
  $("facts").textContent = `${seconds(span[0])} to ${seconds(span[1])} s, ${verdict ? `${verdict}ed` : line.status}${sureness}`;
  drawWhole(recording, view);
  drawDetail(line, recording.lines, view, span);
}

function drawWhole(recording, view) {
  const [pen, width] = surface("whole", 44), x = (ms) => (ms / recording.duration_ms) * width;
  pen.fillStyle = COLOURS.result;
  pen.fillRect(x(view[0]), 0, Math.max(3, x(view[1] - view[0])), 44);
  waveform(pen, recording.peaks, 0, width, 36);
  pen.fillStyle = "#2f6fc4";
  for (const span of recording.lines.map(spanOf).filter(Boolean)) pen.fillRect(x(span[0]), 39, Math.max(1, x(span[1] - span[0])), 5);
}

function drawDetail(line, lines, view, span) {
  const models = [...new Set(lines.flatMap((other) => (other.votes ?? []).map((vote) => vote.model)))];
  const voteOf = (model) => (other) => other.votes?.filter((vote) => vote.model === model).map((vote) => [vote.start_ms, vote.end_ms])[0];
  const lanes = [
    ["bullets", "bullet", (other) => other.bullet_start_ms !== null && [other.bullet_start_ms, other.bullet_end_ms]],
    ...models.map((model) => [model, "vote", voteOf(model)]),
    ["result", "result", spanOf],
  ];
  const height = WAVE + 18 + LANE * lanes.length, [pen, width] = surface("detail", height);
  const x = (ms) => GUTTER + (Math.min(Math.max(ms - view[0], 0), view[1] - view[0]) / (view[1] - view[0])) * (width - GUTTER);
  pen.fillStyle = "#e8f0fb";
  pen.fillRect(x(span[0]), 0, x(span[1]) - x(span[0]), height);
  const samples = state.audio.getChannelData(0), each = samples.length / (width - GUTTER);
  const peak = (_, n) => samples.subarray(n * each, (n + 1) * each).reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  waveform(pen, Array.from({ length: width - GUTTER }, peak), GUTTER, width - GUTTER, WAVE);
  const tick = 1000 * Math.ceil((view[1] - view[0]) / 15000);
  for (let ms = Math.ceil(view[0] / tick) * tick; ms < view[1]; ms += tick) pen.fillText(`${ms / 1000} s`, x(ms), WAVE + 9);
  lanes.forEach(([name, colour, spanIn], row) => {
    const y = WAVE + 18 + row * LANE;
    pen.fillStyle = "#55626f";
    pen.fillText(name, 0, y + LANE / 2, GUTTER - 6);
    for (const other of [...lines.filter((one) => one !== line), line]) {
      const own = spanIn(other);
      if (!own || x(own[1]) <= x(own[0])) continue;
      pen.save();
      pen.beginPath();
      pen.rect(x(own[0]), y + 2, x(own[1]) - x(own[0]), LANE - 4);
      const verdict = colour === "result" && (edits.get(keyOf(other))?.verdict ?? (other === line && "current"));
      Object.assign(pen, { fillStyle: COLOURS[verdict || colour], strokeStyle: other === line ? "#1d2733" : "#fff" });
      pen.fill();
      pen.stroke();
      pen.clip();
      pen.fillStyle = "#1d2733";
      pen.fillText(`${other.speaker}: ${other.text}`, x(own[0]) + 4, y + LANE / 2);
      pen.restore();
    }
  });
}

function jumpTo(ms) {
  const distance = (line) => Math.max(spanOf(line)[0] - ms, ms - spanOf(line)[1]);
  const nearest = state.recording?.lines.filter(spanOf).sort((a, b) => distance(a) - distance(b))[0];
  if (nearest) act(() => show(state.id, nearest.utterance_index).then(play));
}

const next = () => goTo(state.at + 1).then(play);
const KEYS = {
  " ": play,
  c: () => play(true),
  j: next,
  k: () => goTo(state.at - 1).then(play),
  a: () => state.line && (decide("accept", spanOf(state.line)), next()),
  r: () => state.line && (decide("reject"), next()),
  u: () => state.line && decide(null),
  ArrowLeft: (shift) => state.line && move(shift ? 1 : 0, -STEP_MS),
  ArrowRight: (shift) => state.line && move(shift ? 1 : 0, STEP_MS),
};

function fill(id, header, rows) {
  const row = (tag, cells) => element("tr", ...cells.map((cell) => element(tag, cell)));
  $(id).replaceChildren(row("th", header), ...rows.map((cells) => row("td", cells)));
}

async function start() {
  const overview = await (await ask("overview")).json(), names = overview.recordings.map(([name]) => name);
  $("title").textContent = overview.title;
  state.editsPath = overview.edits_path;
  for (const edit of overview.edits) edits.set(keyOf(edit), edit);
  say(`${edits.size} edits in ${state.editsPath}`);
  fill("steps", ["Step", "Count", "Audio"], [
    ...overview.steps.map((step) => [`Left out${step.where}: ${step.reason}`, `${step.number.toLocaleString()} ${step.unit}`, step.ms ? length(step.ms / 3.6e6) : ""]),
    ...overview.configs.map((config) => [`Kept in ${config.name}`, `${config.clips.toLocaleString()} clips`, length(config.hours)]),
  ]);
  fill("ages", ["Years", "Clips", "Audio", "Lines kept"], overview.ages.map((age) => [age.band, age.clips.toLocaleString(), length(age.hours), `${Math.round(100 * age.kept)}%`]));
  const suggest = () => {
    const typed = $("find").value.toLowerCase(), found = overview.recordings.filter(([name]) => name.toLowerCase().includes(typed));
    $("recordings").replaceChildren(...found.slice(0, 100).map(([name, clips]) => new Option(`${clips} clips`, name)));
  };
  suggest();
  $("find").oninput = () => {
    const { value } = $("find");
    suggest();
    if (names.includes(value)) $("find").blur();
    if (value === "" || names.includes(value)) act(() => loadQueue(value));
  };
  await loadQueue("");
}

addEventListener("keydown", (event) => {
  if (event.target === $("find") || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  act(() => KEYS[event.key](event.key.startsWith("Arrow") && event.shiftKey));
});
addEventListener("resize", draw);
for (const button of document.querySelectorAll("button")) button.onclick = () => (button.blur(), act(() => KEYS[button.dataset.key]()));
$("queue").onscroll = ({ target }) => {
  if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) act(() => state.queue.length < state.total && target.scrollTop + 2 * target.clientHeight > target.scrollHeight && extendQueue());
};
$("whole").onclick = (event) => jumpTo((event.offsetX / event.target.clientWidth) * state.recording?.duration_ms);
$("detail").onclick = (event) => state.view && jumpTo(state.view[0] + ((event.offsetX - GUTTER) / (event.target.clientWidth - GUTTER)) * (state.view[1] - state.view[0]));
act(start);
