// The waveform and the spectrogram of the viewport, which wavesurfer.js draws.

import { act } from "../actions/acting.js";
import { lookForMediaAgain } from "../actions/listening.js";
import { button, byId, element, fill } from "../basics/dom.js";
import { lengthOf } from "../basics/spans.js";
import { isSame } from "../basics/values.js";
import { player } from "../sound/player.js";
import { floatsOf, loadSamples } from "../sound/samples.js";
import { changed, state } from "../state.js";
import Spectrogram from "../vendor/wavesurfer/spectrogram.esm.js";
import WaveSurfer from "../vendor/wavesurfer/wavesurfer.esm.js";

const LONGEST_SPECTROGRAM_MS = 30_000; // a longer one shows no detail, and is slow to work out
const LOUDER_SCALE = 5; // a faint child beside a loud adult is otherwise a flat line
const SLOW_LOAD_MS = 300;
const SPECTROGRAM = {
  fftSamples: 160, // 10 ms, which shows formants
  fftSize: 256,
  scale: "linear",
  colorMap: "gray",
  preEmphasis: 6,
  autoGain: true,
  rangeDB: 50,
};

const container = byId("waveform");
const spectrogramBox = byId("spectrogram");
const surfer = WaveSurfer.create({
  container,
  waveColor: "#566575",
  progressColor: "#566575",
  cursorWidth: 0,
  normalize: true,
  interact: false,
  hideScrollbar: true,
});
let spectrogram = null;
let spectrogramHeight = 0;
let wanted = null;

export function drawWaveform() {
  const { line, viewport } = state;
  const { clientWidth: width, clientHeight: height } = byId("sound");
  const isShown = line !== null && height > 0;
  const hasSpectrogram = isShown && state.hasSpectrogram && lengthOf(viewport) <= LONGEST_SPECTROGRAM_MS;
  const barHeight = player.isLouder ? LOUDER_SCALE : 1;
  const picture = isShown
    ? { id: line.recording_id, viewport, width, height, hasSpectrogram, barHeight, attempt: state.soundAttempt }
    : { problem: state.lineProblem, selection: state.selection };
  if (isSame(picture, wanted)) return;

  // The picture of another stretch is never left on show.
  wanted = picture;
  container.removeAttribute("data-drawn");
  spectrogramBox.removeAttribute("data-drawn");
  showMessage(state.lineProblem ?? (state.selection ? null : "No line is selected."), state.lineProblem !== null);
  setTimeout(() => wanted === picture && isWaiting() && showMessage("Loading"), SLOW_LOAD_MS);
  if (isShown) draw(line, picture);
}

const isWaiting = () => !container.hasAttribute("data-drawn") && !byId("sound-message").hasChildNodes();

async function draw(line, picture) {
  try {
    const samples = await loadSamples(line, picture.viewport);
    if (wanted !== picture) return;
    setSpectrogramHeight(picture.hasSpectrogram ? Math.floor(picture.height / 2) : 0);
    const height = picture.height - spectrogramHeight;
    const { barHeight } = picture;
    const isResized = height !== surfer.options.height || barHeight !== surfer.options.barHeight;
    if (isResized) surfer.setOptions({ height, barHeight });
    await surfer.load("", [floatsOf(samples)], lengthOf(picture.viewport) / 1000);
    if (wanted !== picture) return;
    container.toggleAttribute("data-drawn", true);
    showMessage(null);
  } catch (error) {
    if (wanted === picture) showMessage(`This recording cannot be played: ${error.message}`, true);
  }
}

/** A height of 0 takes the spectrogram away. */
function setSpectrogramHeight(height) {
  const labels = height ? ["waveform", "0 to 8 kHz"] : ["waveform"];
  fill(byId("sound-label"), labels, () => labels.map((label) => element("span", {}, label)));
  if (height === spectrogramHeight) return;
  spectrogramHeight = height;
  if (spectrogram) surfer.unregisterPlugin(spectrogram);
  spectrogram = height ? Spectrogram.create({ ...SPECTROGRAM, container: spectrogramBox, height }) : null;
  if (!spectrogram) return;
  spectrogram.on("ready", () => spectrogramBox.toggleAttribute("data-drawn", container.hasAttribute("data-drawn")));
  surfer.registerPlugin(spectrogram);
}

function showMessage(text, isProblem = false) {
  const retry = () => button("Try again", () => act(lookForMediaAgain));
  fill(byId("sound-message"), text, () =>
    text ? [element("span", { className: isProblem ? "problem" : "" }, text), isProblem && retry()] : [],
  );
}

new ResizeObserver(changed).observe(byId("sound"));
