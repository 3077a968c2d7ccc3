// Drawing lines, zones and excluded areas on the picture.

import { reshape } from "./changes.js";
import { byId, drag, html, say, svg } from "./dom.js";
import { pointAt, scale } from "./stage.js";
import { state, update, watch } from "./state.js";

const SNAP = 8; // screen pixels within which two clicks mean one point
const stage = byId("stage");

let corners = []; // of the shape being drawn

const isNear = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]) * scale() < SNAP;
const titleOf = ({ kind, name }) => (kind === "exclude" ? "an excluded area" : `the ${kind} “${name}”`);

export function chooseTool(kind) {
  corners = [];
  update({ tool: kind === state.tool ? null : kind });
  const hint = kind === "line" ? "Click both ends of the line." : "Click each corner, then press Enter.";
  say(state.tool ? `${hint} Esc cancels.` : "", "muted");
}

function freeName(kind, shapes) {
  let number = 1;
  while (shapes.some(({ name }) => name === `${kind} ${number}`)) number += 1;
  return kind === "exclude" ? "" : `${kind} ${number}`;
}

export function finishShape() {
  const [kind, points] = [state.tool, corners];
  if (points.length < (kind === "line" ? 2 : 3)) return;
  chooseTool(null);
  const text = `Draw ${kind === "exclude" ? "an excluded area" : `a ${kind}`}`;
  return reshape(text, (shapes) => [...shapes, { kind, name: freeName(kind, shapes), points }]);
}

function addCorner(point) {
  const repeats = corners.length > 0 && [corners[0], corners.at(-1)].some((corner) => isNear(corner, point));
  if (!repeats) corners.push(point);
  draw();
  if (repeats || state.tool === "line") finishShape();
}

function replace(text, place, changes) {
  return reshape(text, (shapes) => shapes.with(place, { ...shapes[place], ...changes }));
}

function dragCorner(event, place, corner) {
  const shape = state.shapes[place];
  const pointsAt = (moved) => shape.points.with(corner, pointAt(moved));
  drag(
    event,
    (moved) => draw(state.shapes.with(place, { ...shape, points: pointsAt(moved) })),
    (moved, last) => moved && replace(`Reshape ${titleOf(shape)}`, place, { points: pointsAt(last) }),
  );
}

function drawShape({ kind, name, points }) {
  const [x, y] = [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
  return svg("g", { class: kind }, svg("polygon", { points: points.join(" ") }), svg("text", { x, y }, name));
}

function drawHandles({ kind, points }, place) {
  return points.map(([cx, cy], corner) => {
    const handle = svg("circle", { class: kind, cx, cy });
    handle.onpointerdown = (event) => dragCorner(event, place, corner);
    return handle;
  });
}

function draw(shapes = state.shapes, points = corners) {
  const all = points.length ? [...shapes, { kind: state.tool, name: "", points }] : shapes;
  byId("shapes").replaceChildren(...all.map(drawShape));
  byId("handles").replaceChildren(...all.flatMap(drawHandles));
}

function listShape(shape, place) {
  const name = html("input", { value: shape.name, ariaLabel: "Name", disabled: shape.kind === "exclude" });
  name.onchange = () => replace(`Rename ${titleOf(shape)}`, place, { name: name.value.trim() });
  const remove = html("button", { ariaLabel: `Remove ${titleOf(shape)}` }, "×");
  remove.onclick = () => reshape(`Remove ${titleOf(shape)}`, (shapes) => shapes.toSpliced(place, 1));
  return html("li", { className: "row" }, html("span", { className: shape.kind }, shape.kind), name, remove);
}

stage.addEventListener("pointerdown", (event) => {
  if (!state.tool || event.button) return;
  event.stopImmediatePropagation();
  addCorner(pointAt(event));
  if (state.tool === "line")
    drag(
      event,
      () => {},
      (moved, last) => moved && state.tool && addCorner(pointAt(last)),
    );
});

stage.addEventListener("pointermove", (event) => {
  if (corners.length) draw(state.shapes, [...corners, pointAt(event)]);
});

watch(["shapes", "tool"], () => {
  stage.classList.toggle("drawing", Boolean(state.tool));
  draw();
});

watch(["shapes"], () => byId("shape-list").replaceChildren(...state.shapes.map(listShape)));
