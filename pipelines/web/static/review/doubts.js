// The ranked list of doubtful moments. It is ranked anew after each correction.

import { get } from "./api.js";
import { byId, formatTime, html } from "./dom.js";
import { play, seek } from "./player.js";
import { resetZoom } from "./stage.js";
import { state, update, watch } from "./state.js";

// Ids and ranks change with corrections, so a moment is known by its kind and frame.
const keyOf = (doubt) => `${doubt.kind} ${doubt.frame}`;
const seen = new Set(JSON.parse(sessionStorage.getItem("seen")));
let current = null;

const moments = () => state.doubts?.moments ?? [];

function open(doubt) {
  if (!doubt) return;
  current = doubt;
  resetZoom();
  sessionStorage.setItem("seen", JSON.stringify([...seen.add(keyOf(doubt))]));
  update({ selected: doubt.tracks.slice(0, 2).filter((id) => state.tracks.has(id)) });
  draw();
  byId("doubts").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  return seek(doubt.frame);
}

const placeOfCurrent = () => moments().findIndex((doubt) => current && keyOf(doubt) === keyOf(current));

export function nextDoubt() {
  return open(moments().find((doubt) => !seen.has(keyOf(doubt))) ?? moments()[placeOfCurrent() + 1]);
}

export const previousDoubt = () => open(moments()[placeOfCurrent() - 1]);

export function replayDoubt() {
  const lead = state.run.frameRate;
  return current && play(current.first - lead, current.last + lead);
}

function lesserReasons({ reasons }) {
  return reasons.length > 4 ? [...reasons.slice(1, 3), `and ${reasons.length - 3} more`] : reasons.slice(1);
}

function draw() {
  const place = placeOfCurrent();
  const items = moments().map((doubt, rank) => {
    const button = html(
      "button",
      {
        className: seen.has(keyOf(doubt)) ? "seen" : "",
        ariaCurrent: rank === place,
        onclick: () => open(doubt),
      },
      html("span", { className: "figure muted" }, formatTime(doubt.time)),
      doubt.reasons[0],
      ...lesserReasons(doubt).map((reason) => html("div", { className: "muted" }, reason)),
    );
    return html("li", {}, button);
  });
  const { total } = state.doubts;
  byId("doubt-count").textContent = total > items.length ? `${items.length} of ${total}` : `(${total})`;
  byId("doubts").replaceChildren(...items);
}

watch(["doubts"], draw);

watch(["tracks"], async () => {
  const { tracks } = state;
  const doubts = await get("doubts");
  if (tracks === state.tracks) update({ doubts });
});
