// The tools that work on people in the picture: a box to follow them from, and ways to mend an outline.

import { inTurn } from "./changes.js";
import { carryOut } from "./corrections.js";
import { byId, drag, say, svg } from "./dom.js";
import { addGroundPoint } from "./ground.js";
import { pause } from "./player.js";
import { editor } from "./scene.js";
import { pathOf, pointAt, scale } from "./stage.js";
import { state, update, watch } from "./state.js";

const sketch = byId("sketch");
const brush = byId("brush");

/** In pixels of the source. The slider's are the screen's, so zooming in gives a finer brush. */
const radius = () => Number(byId("brush-size").value) / scale();
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

// Each tool takes the point that was pressed. It gives what to show and what to send, for each further point.

const boxing = (action) => (from) => (to) => {
  const [x, y] = from.map((start, axis) => Math.min(start, to[axis]));
  const [width, height] = from.map((start, axis) => Math.abs(start - to[axis]));
  return { shown: svg("rect", { x, y, width, height }), change: { action, box: [x, y, width, height] } };
};

const painting = (inside) => (from) => {
  const stroke = [from];
  return (to) => {
    stroke.push(to);
    const look = { class: inside ? "paint" : "rub", "stroke-width": 2 * radius() };
    return {
      shown: svg("polyline", { points: stroke.join(" "), ...look }),
      change: { action: "paint", stroke, radius: radius(), inside },
    };
  };
};

/** With points no further apart than `step`, so that a straight edge can bend. */
function subdivided(ring, step) {
  return ring.flatMap((point, place) => {
    const next = ring[(place + 1) % ring.length];
    const length = Math.max(1, Math.ceil(distance(point, next) / step));
    return Array.from({ length }, (_, n) => point.map((at, axis) => at + ((next[axis] - at) * n) / length));
  });
}

/** The outline's nearest point goes with the pointer, and those round it less and less. */
function pulling(from, { outline }) {
  if (!outline.length) return say("It has no outline in this frame. Paint one in.", "warning");
  const reach = 2 * radius();
  const rings = outline.map((ring) => subdivided(ring, Math.max(reach / 4, 1)));
  const held = rings.flat().reduce((best, one) => (distance(one, from) < distance(best, from) ? one : best));
  return (to) => {
    const pull = (point) => {
      const share = Math.exp(-((distance(point, held) / reach) ** 2));
      return point.map((at, axis) => Math.round(10 * (at + share * (to[axis] - from[axis]))) / 10);
    };
    const pulled = rings.map((ring) => ring.map(pull));
    return { shown: svg("path", { d: pathOf(pulled) }), change: { action: "reshape", outline: pulled } };
  };
}

const TOOLS = {
  add: { begin: boxing("add"), hint: "Drag a box round the whole person, hidden parts too." },
  place: { begin: boxing("place"), hint: "Drag the box that the selected track should have here." },
  pull: { begin: pulling, mends: true, hint: "Drag the selected outline to where it should be." },
  paint: { begin: painting(true), mends: true, dabs: true, hint: "Paint over what the selected outline lacks." },
  rub: { begin: painting(false), mends: true, dabs: true, hint: "Paint over what the selected outline should lose." },
  ground: { begin: addGroundPoint, hint: "Click points of the floor whose metres you know." },
};

/** The same tool again, or null, puts it down. */
export function chooseTool(name) {
  const tool = name === state.tool ? null : name;
  editor.choose(null);
  update({ tool });
  if (tool) say(`${TOOLS[tool].hint} Esc ends.`, "muted");
}

function press(event) {
  const [name, tool] = [state.tool, TOOLS[state.tool]];
  if (!tool || event.button || event.target.closest("#ground-points *")) return;
  event.stopImmediatePropagation();
  pause();
  const [{ frame, tracks }, [track], mark] = [state.row, state.selected, state.mark];
  const drawn = tracks.find(({ id }) => id === track);
  if (tool.mends && !drawn) return say("The selected track isn’t in this frame.", "warning");
  if (name === "pull" && state.waiting) return say("Wait until the last change is saved.", "warning");
  const reach = tool.begin(pointAt(event), drawn);
  if (!reach) return;
  const group = sketch.appendChild(svg("g"));
  const follow = (moved) => group.replaceChildren(reach(pointAt(moved)).shown);
  follow(event);
  drag(event, follow, (moved, last) => {
    const isMeant = last.type === "pointerup" && state.tool === name && (moved || tool.dabs);
    if (!isMeant || (name === "pull" && mark !== state.mark)) return group.remove();
    if (!tool.mends) update({ tool: null });
    const { change } = reach(pointAt(last));
    group.classList.add("sent");
    inTurn(() => carryOut({ ...change, frame, ...(name !== "add" && { track }) }));
  });
}

byId("stage").addEventListener("pointerdown", press, true);

byId("stage").addEventListener("pointermove", (event) => {
  if (!TOOLS[state.tool]?.mends) return;
  const [cx, cy] = pointAt(event);
  brush.replaceChildren(svg("circle", { cx, cy, r: radius() }));
});

byId("brush-size").onchange = ({ target }) => target.blur();

watch(["waiting"], () => {
  if (!state.waiting) for (const group of sketch.querySelectorAll(".sent")) group.remove();
});

watch(["selected"], () => {
  if (state.selected.length !== 1 && (state.tool === "place" || TOOLS[state.tool]?.mends)) update({ tool: null });
});

watch(["tool"], () => {
  byId("stage").classList.toggle("pointing", state.tool in TOOLS);
  byId("brushing").hidden = !TOOLS[state.tool]?.mends;
  brush.replaceChildren();
});
