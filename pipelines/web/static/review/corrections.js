// The corrections, made on the selected tracks, and the panel that shows them.

import { send } from "./api.js";
import { correct, inTurn } from "./changes.js";
import { byId, colourOf, html } from "./dom.js";
import { settle } from "./player.js";
import { state, update, watch } from "./state.js";

const WORK = {
  add: "Following",
  place: "Following",
  extend: "Following",
  restart: "Following",
  paint: "Mending the frames round it",
  reshape: "Mending the frames round it",
};
const SELECTING = ["add", "place", "extend", "restart", "split"]; // they leave their track selected

/** Save a correction, or a gesture for which the server must first go through the footage. */
export async function carryOut(change) {
  update({ following: WORK[change.action] ?? null, span: null });
  try {
    const subject = await correct(change);
    if (SELECTING.includes(change.action) && state.tracks.has(subject)) update({ selected: [subject] });
  } finally {
    update({ following: null, span: null });
  }
}

export const stopFollowing = () => send("POST", "stop");

/** Take selection and frame as they are at the key press, even if earlier changes are still being saved. */
function onSelection(change) {
  return () => {
    const [selected, shown] = [state.selected, settle()];
    inTurn(async () => carryOut(change(selected, await shown)));
  };
}

export const merge = onSelection((selected) => {
  const firstOf = (id) => state.tracks.get(id)?.first;
  const [into, track] = selected.toSorted((a, b) => firstOf(a) - firstOf(b) || a - b); // the older id stays
  return { action: "merge", track, into };
});

export const swap = onSelection(([track, other], frame) => ({ action: "swap", track, other, frame }));
export const split = onSelection(([track], frame) => ({ action: "split", track, frame }));
export const remove = onSelection(([track]) => ({ action: "delete", track }));
export const cutBefore = onSelection(([track], frame) => ({ action: "erase", track, frame: 0, frames: frame }));

export const cutAfter = onSelection(([track], frame) => {
  return { action: "erase", track, frame: frame + 1, frames: state.run.frameCount };
});

export const extend = (forward) => onSelection(([track]) => ({ action: "extend", track, forward }));
export const restart = (forward) => onSelection(([track], frame) => ({ action: "restart", track, frame, forward }));

byId("labelling").onsubmit = (event) => {
  event.preventDefault();
  const label = byId("label").value.trim();
  document.activeElement.blur();
  onSelection(([track]) => ({ action: "label", track, label }))();
};

function summarise({ id, first, last, label }) {
  const name = html("b", {}, `Track ${id}`);
  name.style.color = colourOf(id);
  return [
    name,
    ` ${label} `,
    html("span", { className: "muted" }, `frames ${first}–${last}`),
    html("br"),
  ];
}

watch(["selected", "tracks"], () => {
  const tracks = state.selected.map((id) => state.tracks.get(id));
  const hint = ["Click an outline, or a bar of the timeline.", "Shift-click another to merge or swap.", ""];
  byId("selection").replaceChildren(
    ...tracks.flatMap(summarise),
    html("span", { className: "muted" }, hint[tracks.length]),
  );
  byId("label").disabled = byId("set-label").disabled = tracks.length !== 1;
  byId("label").value = tracks.length === 1 ? tracks[0].label : "";
});

watch(["history"], () => {
  const { done } = state;
  const labels = new Set(["person", "vehicle", "other", ...[...state.tracks.values()].map((track) => track.label)]);
  byId("labels").replaceChildren(...[...labels].map((value) => html("option", { value })));
  byId("history-count").textContent = `${done} correction${done === 1 ? "" : "s"} saved`;
  byId("history").start = done;
  byId("history").replaceChildren(...state.history.map((text) => html("li", {}, text)).reverse());
});
