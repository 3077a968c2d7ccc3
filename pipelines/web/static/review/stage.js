// The picture's place on the screen, and the outlines over it.

import { byId, colourOf, drag, nameOf, svg } from "./dom.js";
import { select, state, update, watch } from "./state.js";

const stage = byId("stage");
const sheet = byId("sheet");
const MAX_ZOOM = 12;

let zoom = 1;
let corner = [0, 0]; // of the picture, in pixels of the stage

/** How many pixels of the screen one pixel of the source takes. */
export function scale() {
  const [width, height] = state.run.size;
  return zoom * Math.min(stage.clientWidth / width, stage.clientHeight / height);
}

/** Where a pointer event falls, in pixels of the source. It may be outside the picture. */
export function pointAt(event) {
  const { left, top } = sheet.getBoundingClientRect();
  return [(event.clientX - left) / scale(), (event.clientY - top) / scale()];
}

export const pathOf = (rings) => rings.map((ring) => `M${ring.join(" ")}Z`).join("");

function layOut() {
  const room = [stage.clientWidth, stage.clientHeight];
  const extent = state.run.size.map((length) => length * scale());
  corner = corner.map((offset, axis) => {
    const spare = room[axis] - extent[axis];
    return spare > 0 ? spare / 2 : Math.max(spare, Math.min(0, offset));
  });
  const [left, top, width, height] = [...corner, ...extent].map((length) => `${length}px`);
  Object.assign(sheet.style, { left, top, width, height });
  sheet.style.setProperty("--pixel", 1 / scale());
}

export function resetZoom() {
  zoom = 1;
  layOut();
}

function drawTrack({ id, box: [x, y, width, height], outline, state: seen, label }) {
  const name = nameOf(id, state.tracks.get(id)?.label ?? label);
  const group = svg(
    "g",
    { class: "track", "data-id": id, color: colourOf(id) },
    svg("rect", { x, y, width, height }),
    svg("path", { d: pathOf(outline) }),
    svg("text", { x: x + width / 2, y: Math.max(y, 18 / scale()) }, name),
  );
  group.classList.toggle("guessed", seen !== "observed");
  group.classList.toggle("selected", state.selected.includes(id));
  return group;
}

/** Where a selected track ended or will begin, which is what a merge is judged by. */
function drawAbsent({ id, first, last, ends }) {
  const { frame } = state.row;
  if (first <= frame && frame <= last) return [];
  const box = ends[frame < first ? 0 : 1];
  const group = drawTrack({ id, box, outline: [], state: "absent" });
  group.classList.add("absent");
  const name = group.querySelector("text");
  name.textContent = `${id} ${frame < first ? "begins" : "ended"}`;
  name.setAttribute("y", box[1] + box[3] + 20 / scale());
  return [group];
}

/** The box that an open doubt would add someone in. */
function drawOffer() {
  const { box, frame } = state.doubt?.fix ?? {};
  if (!box || frame !== state.row.frame) return [];
  const [x, y, width, height] = box;
  return [svg("rect", { class: "offer", x, y, width, height })];
}

/** An outline wins over the box of someone in front of it. */
function trackAt(event) {
  const hits = document
    .elementsFromPoint(event.clientX, event.clientY)
    .filter((hit) => hit.closest(".track"));
  const hit = hits.find((element) => element.tagName === "path") ?? hits[0];
  return hit && Number(hit.closest(".track").dataset.id);
}

stage.addEventListener("pointerdown", (event) => {
  if (event.button > 1) return; // the middle one pans even while a tool is in hand
  const [left, top] = corner;
  const id = trackAt(event);
  const pan = (moved) => {
    corner = [left + moved.clientX - event.clientX, top + moved.clientY - event.clientY];
    layOut();
  };
  drag(event, pan, (moved) => {
    if (event.button || (moved && zoom > 1)) return;
    if (id !== undefined) select(id, event.shiftKey);
    else if (!event.shiftKey) update({ selected: [] });
  });
});

stage.onwheel = (event) => {
  event.preventDefault();
  const { left, top } = stage.getBoundingClientRect();
  const pointer = [event.clientX - left, event.clientY - top];
  const before = zoom;
  zoom = Math.max(1, Math.min(MAX_ZOOM, zoom * Math.exp(-event.deltaY / 400)));
  corner = corner.map((offset, axis) => pointer[axis] - ((pointer[axis] - offset) * zoom) / before);
  layOut();
};

watch(["run"], () => {
  for (const id of ["overlay", "sketchpad"]) byId(id).setAttribute("viewBox", `0 0 ${state.run.size.join(" ")}`);
  new ResizeObserver(layOut).observe(stage);
});

watch(["row", "selected", "tracks", "doubt"], () => {
  if (!state.row) return;
  const absent = state.selected.flatMap((id) => drawAbsent(state.tracks.get(id)));
  byId("outlines").replaceChildren(...absent, ...drawOffer(), ...state.row.tracks.map(drawTrack));
});
