// The ranked list of doubtful moments. It is ranked anew after each correction.

import { get } from "./api.js";
import { byId, formatTime, html } from "./dom.js";
import { play, seek } from "./player.js";
import { resetZoom } from "./stage.js";
import { state, update, watch } from "./state.js";

const LISTED = 100; // the list grows by one for each moment seen

let ranked = { moments: [], total: 0 };
let seen = new Set();
let current = null;

// Ids and ranks change with corrections, so a moment is known by its kind and frame.
const keyOf = (doubt) => `${doubt.kind} ${doubt.frame}`;
const placeOfCurrent = () => state.doubts.findIndex((doubt) => current && keyOf(doubt) === keyOf(current));
const list = () => update({ doubts: ranked.moments.slice(0, LISTED + seen.size) });

function open(doubt) {
  if (!doubt) return;
  current = doubt;
  sessionStorage.setItem(state.run.folder, JSON.stringify([...seen.add(keyOf(doubt))]));
  update({ selected: doubt.suspects.filter((id) => state.tracks.has(id)) });
  list();
  byId("doubts").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  resetZoom();
  seek(doubt.frame);
}

export function nextDoubt() {
  open(state.doubts.find((doubt) => !seen.has(keyOf(doubt))) ?? state.doubts[placeOfCurrent() + 1]);
}

export const previousDoubt = () => open(state.doubts[placeOfCurrent() - 1]);

export function replayDoubt() {
  const lead = state.run.frameRate;
  if (current) play(current.first - lead, current.last + lead);
}

function listDoubt(doubt, isCurrent) {
  const [strongest, ...rest] = doubt.reasons.map((reason) => reason.replace(/ s$/, "\u00a0s"));
  const lesser = rest.length > 3 ? [...rest.slice(0, 2), `and ${rest.length - 2} more`] : rest;
  const button = html(
    "button",
    { className: seen.has(keyOf(doubt)) ? "seen" : "", ariaCurrent: isCurrent, onclick: () => open(doubt) },
    html("span", { className: "figure muted" }, formatTime(doubt.time)),
    strongest,
    ...lesser.map((reason) => html("div", { className: "muted" }, reason)),
  );
  return html("li", {}, button);
}

watch(["run"], () => {
  seen = new Set(JSON.parse(sessionStorage.getItem(state.run.folder)));
});

watch(["doubts"], () => {
  const place = placeOfCurrent();
  byId("doubt-count").textContent = `(${ranked.total})`;
  byId("doubts").replaceChildren(...state.doubts.map((doubt, rank) => listDoubt(doubt, rank === place)));
});

watch(["tracks"], async () => {
  const { tracks } = state;
  const answer = await get("doubts");
  if (tracks !== state.tracks) return; // a later correction has asked again
  ranked = answer;
  list();
});
