// Drawing lines, zones and excluded areas on a picture. The page keeps the shapes, and saves them.

import { drag, svg } from "../dom.js";
import { changing, freeName, KINDS, titleOf } from "./shapes.js";
import { showList } from "./list.js";

const SNAP = 8; // screen pixels within which two clicks mean one point

export class Editor {
  tool = null; // the kind of shape being drawn
  #corners = []; // of that shape
  #shapes = [];
  #page;

  /**
   * @param page.stage    the element that takes the clicks
   * @param page.shapes   an SVG group for the shapes, in pixels of the source
   * @param page.handles  another, above it, for their corners
   * @param page.list     a list for their names
   * @param page.size     gives the source's [width, height]
   * @param page.save     takes a change's description, and a function from the saved shapes to the new ones
   * @param page.onTool   is told the tool, or null, and a hint for its use
   */
  constructor(page) {
    this.#page = page;
    page.stage.classList.add("editor");
    page.shapes.classList.add("shapes");
    page.handles.classList.add("handles");
    page.list.classList.add("shape-list");
    // These capture, so that the page's own clicks and keys rest while a shape is drawn or moved.
    page.stage.addEventListener("pointerdown", (event) => this.#press(event), true);
    addEventListener("keydown", (event) => this.#type(event), true);
    page.stage.addEventListener("pointermove", (event) => {
      if (this.#corners.length) this.#draw(this.#shapes, [...this.#corners, this.#pointAt(event)]);
    });
  }

  /** Show the shapes as they are saved. Call it after a refusal too. */
  show(shapes) {
    this.#shapes = shapes;
    this.#draw();
    showList(this.#page.list, shapes, this.#page.save);
  }

  /** Begin a "line", "zone" or "exclude". The same kind again, or null, stops drawing. */
  choose(kind) {
    this.tool = kind === this.tool ? null : kind;
    this.#corners = [];
    this.#page.stage.classList.toggle("drawing", Boolean(this.tool));
    this.#draw();
    this.#page.onTool(this.tool, this.tool ? KINDS[this.tool].hint : "");
  }

  finish() {
    const [kind, points] = [this.tool, this.#corners];
    if (!kind || points.length < KINDS[kind].fewest) return;
    this.choose(null);
    const add = (shapes) => [...shapes, { kind, name: freeName(kind, shapes), points }];
    this.#page.save(`Draw ${KINDS[kind].article} ${KINDS[kind].noun}`, add);
  }

  dropCorner() {
    this.#corners.pop();
    this.#draw();
  }

  #type(event) {
    if (!this.tool || event.target.matches("input, select")) return;
    const undoes = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z";
    if (undoes || ["Backspace", "Delete"].includes(event.key)) this.dropCorner();
    else if (event.key === "Escape") this.choose(null);
    else if (event.key === "Enter" && this.#corners.length) this.finish();
    else return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  #press(event) {
    const grip = event.target.closest("[data-place]");
    if (event.button || !(this.tool || grip)) return;
    event.stopImmediatePropagation();
    if (!this.tool) return this.#move(event, grip.dataset);
    this.#addCorner(this.#pointAt(event));
    const release = (moved, last) => moved && this.tool && this.#addCorner(this.#pointAt(last));
    if (this.tool === "line") drag(event, () => {}, release);
  }

  #addCorner(point) {
    const ends = this.#corners.length ? [this.#corners[0], this.#corners.at(-1)] : [];
    const scale = this.#sheet().getBoundingClientRect().width / this.#page.size()[0];
    const repeats = ends.some(([x, y]) => Math.hypot(x - point[0], y - point[1]) * scale < SNAP);
    if (!repeats) this.#corners.push(point);
    this.#draw();
    if (repeats || this.tool === "line") this.finish();
  }

  /** Drag one corner, or without one the whole shape. */
  #move(event, { place, corner }) {
    const [shapes, from] = [this.#shapes, this.#pointAt(event)];
    const shape = shapes[place];
    const pointsAt = (moved) =>
      corner ? shape.points.with(corner, this.#pointAt(moved)) : this.#shifted(shape.points, from, moved);
    const text = `${corner ? "Reshape" : "Move"} ${titleOf(shape)}`;
    drag(
      event,
      (moved) => this.#draw(shapes.with(place, { ...shape, points: pointsAt(moved) })),
      (moved, last) => {
        if (last.type === "pointercancel") this.#draw();
        else if (moved) this.#page.save(text, changing(shape, { points: pointsAt(last) }));
      },
    );
  }

  /** The points carried along with the pointer, but no further out of the picture than they were. */
  #shifted(points, from, event) {
    const shift = this.#pointAt(event).map((to, axis) => {
      const along = points.map((point) => point[axis]);
      const least = Math.min(0, -Math.min(...along));
      const most = Math.max(0, this.#page.size()[axis] - Math.max(...along));
      return Math.max(least, Math.min(most, to - from[axis]));
    });
    return points.map(([x, y]) => [x + shift[0], y + shift[1]]);
  }

  #sheet() {
    return this.#page.shapes.ownerSVGElement;
  }

  /** Where a pointer event falls, in pixels of the source. */
  #pointAt(event) {
    const { left, top, width, height } = this.#sheet().getBoundingClientRect();
    const shares = [(event.clientX - left) / width, (event.clientY - top) / height];
    return shares.map((share, axis) => Math.round(Math.max(0, Math.min(1, share)) * this.#page.size()[axis]));
  }

  #draw(shapes = this.#shapes, points = this.#corners) {
    const all = points.length ? [...shapes, { kind: this.tool, name: "", points }] : shapes;
    this.#page.shapes.replaceChildren(...all.map(drawShape));
    this.#page.handles.replaceChildren(...all.flatMap(drawHandles));
  }
}

function drawShape({ kind, name, points }, place) {
  const [x, y] = [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
  return svg(
    "g",
    { class: kind, "data-place": place },
    svg("polygon", { points: points.join(" ") }),
    svg("polygon", { points: points.join(" "), class: "grip" }),
    svg("text", { x, y }, name),
  );
}

function drawHandles({ kind, points }, place) {
  return points.map(([cx, cy], corner) =>
    svg("circle", { class: kind, cx, cy, "data-place": place, "data-corner": corner }),
  );
}
