// Points of the ground with their metres. They are saved whenever they are complete and define a plane.

import { changePart, inTurn } from "./changes.js";
import { byId, drag, html, svg } from "./dom.js";
import { pointAt } from "./stage.js";
import { state, watch } from "./state.js";

const FEWEST = 4;
const list = byId("ground-list");

let points = []; // each [x, y, X, Y], with null for metres that are not given yet
let sent = null;
let refusal = null;

const isSaved = () => `${points}` === `${state.ground.points}`;
const isComplete = () => !points.flat().includes(null) && !(0 < points.length && points.length < FEWEST);
const inPicture = (point) =>
  point.map((at, axis) => Math.round(10 * Math.max(0, Math.min(state.run.size[axis], at))) / 10);

function change(after) {
  [points, refusal] = [after, null];
  show();
  if (!isComplete() || isSaved()) return;
  inTurn(async () => {
    sent = after;
    try {
      await changePart("ground", "Set the ground’s points", () => after);
    } catch (error) {
      if (points === after) refusal = error.message.replace(/\.$/, "");
      show();
      throw error;
    } finally {
      sent = null;
    }
  });
}

export const addGroundPoint = (point) => change([...points, [...inPicture(point), null, null]]);
export const dropGroundPoint = () => change(points.slice(0, -1));

function newRow(place) {
  const metres = ["X", "Y"].map((axis, column) => {
    const ariaLabel = `${axis} of point ${place + 1}, in metres`;
    const input = html("input", { type: "number", step: "any", placeholder: `${axis} in m`, ariaLabel });
    const typed = () => (Number.isFinite(input.valueAsNumber) ? input.valueAsNumber : null);
    input.onchange = () => change(points.with(place, points[place].with(2 + column, typed())));
    return input;
  });
  const remove = html("button", { ariaLabel: `Remove point ${place + 1}` }, "×");
  remove.onclick = ({ detail }) => detail < 2 && change(points.toSpliced(place, 1));
  return html("li", {}, html("b", {}, place + 1), ...metres, html("span", { className: "figure muted" }), remove);
}

function drawPoint([x, y], place) {
  const handle = svg("circle", { cx: x, cy: y });
  handle.onpointerdown = (event) => {
    if (event.button) return;
    event.stopPropagation();
    const movedTo = (last) => points.with(place, [...inPicture(pointAt(last)), ...points[place].slice(2)]);
    drag(event, (moved) => draw(movedTo(moved)), (moved, last) => moved && change(movedTo(last)));
  };
  return svg("g", {}, handle, svg("text", { x, y, dy: "-0.3em" }, place + 1));
}

const draw = (shown) => byId("ground-points").replaceChildren(...shown.map(drawPoint));

function verdict() {
  const { misfit, problem } = state.ground;
  if (refusal) return [`Not saved: ${refusal}.`, "error"];
  if (!isComplete()) return [`Not saved yet: give ${FEWEST} or more points their metres.`, "warning"];
  if (!isSaved()) return ["Saving…", "muted"];
  if (problem) return [`These won’t do: ${problem}.`, "error"];
  if (!points.length) return ["", "muted"];
  if (misfit === null) return ["Saved. Four points always fit: a fifth checks them.", "muted"];
  return [`Saved. The misfit is ${misfit.toFixed(2)} m.`, "good"];
}

/** Rows are kept and filled in again, so that a save never takes the focus from one. */
function show() {
  draw(points);
  while (list.children.length > points.length) list.lastChild.remove();
  while (list.children.length < points.length) list.append(newRow(list.children.length));
  const misfits = isSaved() && points.length > FEWEST ? state.ground.misfits : null;
  for (const [place, point] of points.entries()) {
    const [, across, along, misfit] = list.children[place].children;
    for (const [column, input] of [across, along].entries()) {
      if (input !== document.activeElement) input.value = point[2 + column] ?? "";
    }
    misfit.textContent = misfits ? `${misfits[place].toFixed(2)} m off` : "";
  }
  const [textContent, className] = verdict();
  Object.assign(byId("ground-verdict"), { textContent, className });
}

watch(["ground"], () => {
  // This page's own save must not undo what has been typed since.
  if (`${sent}` !== `${state.ground.points}`) [points, refusal] = [state.ground.points, null];
  show();
});
