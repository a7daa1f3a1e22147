// Starting the page.

import { act, actQuietly } from "./actions/acting.js";
import { linesHeard, loadAuditFigures, openSampled } from "./actions/auditing.js";
import { loadAgain } from "./actions/listening.js";
import { followNewRelease, openAddress, writeAddress } from "./actions/places.js";
import { refreshQueue } from "./actions/queue.js";
import { drafts, isHalfSet } from "./actions/shown.js";
import { byId } from "./basics/dom.js";
import { isSameLine } from "./basics/values.js";
import { listenToKeys } from "./keyboard.js";
import { startSyncing, sync } from "./saving/syncing.js";
import { outbox } from "./saving/work.js";
import { onChange, state } from "./state.js";
import { drawAudit } from "./views/audit.js";
import { drawBanners } from "./views/banners.js";
import { listenToPointer } from "./views/dragging.js";
import { drawFilters } from "./views/filters.js";
import { drawHeader } from "./views/header.js";
import { drawLanes } from "./views/lanes.js";
import { drawLine } from "./views/line.js";
import { drawOverlay } from "./views/overlay.js";
import { drawOverview } from "./views/overview.js";
import { drawQueue } from "./views/queue.js";
import { drawStrip } from "./views/strip.js";
import { drawTimes } from "./views/times.js";
import { drawToolbars } from "./views/toolbars.js";
import { drawTranscript } from "./views/transcript.js";
import { drawWaveform } from "./views/waveform.js";

const VIEWS = [
  drawHeader,
  drawBanners,
  drawFilters,
  drawQueue,
  drawAudit,
  drawOverview,
  drawLine,
  drawTimes,
  drawToolbars,
  drawLanes,
  drawOverlay,
  drawStrip,
  drawTranscript,
  drawWaveform,
];

function refreshFigures() {
  const refresh = state.tab === "review" ? refreshQueue : loadAuditFigures;
  refresh().catch(() => {}); // the banner says so if the server has gone
}

/** The server is back. */
async function recover() {
  state.notice = null;
  await loadAgain();
  refreshFigures();
}

/** Another tab may have drawn another sample. */
async function followAudit() {
  const sampled = state.audit.sample[state.auditPosition];
  const isShown = sampled ? isSameLine(sampled, state.selection) : state.selection === null;
  if (state.tab === "audit" && !isShown) await openSampled(linesHeard(), { isPlayed: false });
}

async function start() {
  await startSyncing();
  for (const draw of VIEWS) onChange(draw);
  sync.events.addEventListener("release", () => actQuietly(followNewRelease));
  sync.events.addEventListener("audit", () => actQuietly(followAudit));
  sync.events.addEventListener("back", () => actQuietly(recover));
  sync.events.addEventListener("work", refreshFigures);
  addEventListener("hashchange", (event) => act(() => openAddress(new URL(event.newURL).hash)));
  addEventListener("beforeunload", (event) => {
    if (outbox.changes.length > 0 || [...drafts.values()].some(isHalfSet)) event.preventDefault();
  });
  listenToKeys();
  listenToPointer();
  act(() => openAddress(location.hash).finally(() => onChange(writeAddress)));
}

start().catch((error) => {
  byId("title").textContent = `The page could not start. ${error.message}`;
});
