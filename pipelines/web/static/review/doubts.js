// The ranked list of doubtful moments. It is ranked anew after each correction.

import { get, send } from "./api.js";
import { inTurn } from "./changes.js";
import { carryOut } from "./corrections.js";
import { byId, formatTime, html, say } from "./dom.js";
import { play, seek, settle } from "./player.js";
import { resetZoom } from "./stage.js";
import { state, update, watch } from "./state.js";

const RERANK_EVERY = 5; // seconds, while the search for untracked motion goes on

let total = 0;
let listedFor = null; // the mark of the corrections that the list and its suggestions are for
let searched = { found: 0, at: 0 };
let asked = 0;
const seen = new Set();
const visited = []; // the keys of the moments opened so far, for going back

const listed = (key) => state.doubts.find((doubt) => doubt.key === key);
const isSeen = (doubt) => doubt.seen || seen.has(doubt.key);

function open(doubt) {
  if (!doubt) return;
  if (visited.at(-1) !== doubt.key) visited.push(doubt.key);
  if (!isSeen(doubt)) send("POST", "seen", doubt.key);
  seen.add(doubt.key);
  update({ doubt, selected: doubt.suspects.filter((id) => state.tracks.has(id)) });
  byId("doubts").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  resetZoom();
  seek(doubt.frame);
}

export function nextDoubt() {
  const next = state.doubts.find((doubt) => !isSeen(doubt)) ?? state.doubts[state.doubts.indexOf(state.doubt) + 1];
  if (next) open(next);
  else say("There are no more doubtful moments.", "muted");
  if (state.doubts.length < total && state.doubts.filter((doubt) => !isSeen(doubt)).length < 10) rank();
}

/** To the moment that was opened before this one, or else the one above it. */
export function previousDoubt() {
  const earlier = visited.filter((key) => listed(key) && key !== state.doubt?.key);
  visited.splice(0, Infinity, ...earlier);
  open(listed(earlier.at(-1)) ?? state.doubts[state.doubts.indexOf(state.doubt) - 1]);
}

export function replayDoubt() {
  const [{ first, last, frame }, lead] = [state.doubt, state.run.frameRate];
  play(first - lead, last + lead, frame);
}

export const canAccept = () =>
  Boolean(state.doubt) && listedFor === state.mark && !state.waiting && !lacksFootage(state.doubt.fix);

const lacksFootage = ({ action }) => ["add", "extend"].includes(action) && !state.run.hasFootage;

export function acceptDoubt() {
  const { fix } = state.doubt;
  settle();
  inTurn(() => carryOut(fix));
}

function listDoubt(doubt) {
  const isCurrent = doubt === state.doubt;
  const [strongest, ...rest] = doubt.reasons.map((reason) => reason.replace(/ s$/, "\u00a0s"));
  const lesser = rest.length > 2 && !isCurrent ? [rest[0], `and ${rest.length - 1} more`] : rest;
  const button = html(
    "button",
    { className: isSeen(doubt) ? "seen" : "", ariaCurrent: isCurrent, onclick: () => open(doubt) },
    html("span", { className: "figure muted" }, formatTime(doubt.time)),
    strongest,
    ...lesser.map((reason) => html("div", { className: "muted" }, reason)),
  );
  return html("li", {}, button);
}

async function rank() {
  const mine = (asked += 1);
  const answer = await get("doubts", 0);
  if (mine !== asked) return;
  [total, listedFor] = [answer.total, answer.state];
  update({ doubts: answer.moments, doubt: answer.moments.find(({ key }) => key === state.doubt?.key) ?? null });
}

watch(["doubts", "doubt"], () => {
  byId("doubt-count").textContent = `(${total})`;
  byId("doubts").replaceChildren(...state.doubts.map(listDoubt));
  byId("offer").textContent = state.doubt?.offer ?? "Likely correction";
});

watch(["tracks"], rank);

watch(["search"], () => {
  const { share, found, problem } = state.search;
  const isOver = share === 1 || !state.run.hasFootage;
  const progress = isOver ? "" : `Searching for untracked motion: ${Math.floor(100 * share)}%`;
  byId("search").textContent = problem ? `The search for untracked motion stopped: ${problem}` : progress;
  const now = performance.now() / 1000;
  if (found === searched.found || (!isOver && now - searched.at < RERANK_EVERY)) return;
  searched = { found, at: now };
  rank();
});
