// The five corrections, made on the selected tracks, and the panel that shows them.

import { correct, describe, inTurn } from "./changes.js";
import { byId, colourOf, html } from "./dom.js";
import { pause } from "./player.js";
import { state, update, watch } from "./state.js";

/** Take selection and frame as they are at the key press, even if earlier changes are still being saved. */
function onSelection(job) {
  return () => {
    const [selected, frame] = [state.selected, pause()];
    inTurn(() => job(selected, frame));
  };
}

export const merge = onSelection(async (selected) => {
  const [into, track] = [...state.tracks.keys()].filter((id) => selected.includes(id)); // the older id stays
  await correct({ action: "merge", track, into });
});

export const swap = onSelection(([track, other], frame) => correct({ action: "swap", track, other, frame }));

export const split = onSelection(async ([track], frame) => {
  const { into } = await correct({ action: "split", track, frame });
  update({ selected: [into] });
});

export const remove = onSelection(([track]) => correct({ action: "delete", track }));

byId("labelling").onsubmit = (event) => {
  event.preventDefault();
  const label = byId("label").value.trim();
  document.activeElement.blur();
  onSelection(([track]) => correct({ action: "label", track, label }))();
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

watch(["corrections"], () => {
  const { length } = state.corrections;
  const labels = new Set(["person", "vehicle", "other", ...[...state.tracks.values()].map((track) => track.label)]);
  byId("labels").replaceChildren(...[...labels].map((value) => html("option", { value })));
  byId("history-count").textContent = `${length} correction${length === 1 ? "" : "s"} saved`;
  byId("history").replaceChildren(...state.corrections.map((one) => html("li", {}, describe(one))).reverse());
});
