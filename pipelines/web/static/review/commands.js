// Everything a key or a button can do. The buttons' hints and the table of keys are made from this list.

import { inTurn, redo, undo } from "./changes.js";
import { cutAfter, cutBefore, extend, merge, remove, restart, split, stopFollowing, swap } from "./corrections.js";
import { byId, html, say } from "./dom.js";
import { acceptDoubt, canAccept, nextDoubt, previousDoubt, replayDoubt } from "./doubts.js";
import { dropGroundPoint } from "./ground.js";
import { seek, step, togglePlay } from "./player.js";
import { editor } from "./scene.js";
import { resetZoom } from "./stage.js";
import { select, state, update, watch } from "./state.js";
import { zoomTimeline } from "./timeline.js";
import { chooseTool } from "./tools.js";

const KEY_NAMES = {
  " ": "Space",
  ArrowLeft: "←",
  ArrowRight: "→",
  Delete: "Del",
  Backspace: "Del",
  Escape: "Esc",
};

const one = { when: () => state.selected.length === 1, otherwise: "Select one track first." };
const two = {
  when: () => state.selected.length === 2,
  otherwise: "Select two tracks first: click, then Shift-click.",
};
const some = { when: () => state.selected.length > 0, otherwise: "Select a track first." };
const footage = { when: () => state.run.hasFootage, otherwise: "Nobody can be followed without the clean footage." };
const followed = {
  when: () => footage.when() && one.when(),
  otherwise: "Select one track first. Following needs the clean footage too.",
};
const doubt = { when: () => Boolean(state.doubt), otherwise: "Open a doubtful moment first." };
const tool = (name) => ({ run: () => chooseTool(name) });
const lastSelected = () => state.tracks.get(state.selected.at(-1));
const second = () => Math.max(1, Math.round(state.run.frameRate));

function selectNextInView(adding) {
  const kept = adding ? state.selected[0] : null;
  const ids = state.row.tracks
    .map(({ id }) => id)
    .filter((id) => id !== kept)
    .sort((a, b) => a - b);
  const next = ids.find((id) => id > state.selected.at(-1)) ?? ids[0];
  if (next !== undefined && !state.selected.includes(next)) select(next, adding);
}

function cancel() {
  if (state.following) stopFollowing();
  else if (state.tool) chooseTool(null);
  else update({ selected: [] });
}

const COMMANDS = {
  play: { key: "Space", does: "Play or pause", run: togglePlay },
  back: { key: "←", does: "One frame back", run: () => step(-1), repeats: true },
  forward: { key: "→", does: "One frame on", run: () => step(1), repeats: true },
  secondBack: { key: "Shift+←", does: "A second back", run: () => step(-second()), repeats: true },
  secondOn: { key: "Shift+→", does: "A second on", run: () => step(second()), repeats: true },
  start: { key: "Home", does: "First frame", run: () => seek(0) },
  end: { key: "End", does: "Last frame", run: () => seek(Infinity) },
  trackStart: {
    key: "[",
    does: "Where the selected track begins",
    run: () => seek(lastSelected().first),
    ...some,
  },
  trackEnd: { key: "]", does: "Where it ends", run: () => seek(lastSelected().last), ...some },
  nextDoubt: { key: "N", does: "Next doubtful moment", run: nextDoubt },
  previousDoubt: { key: "P", does: "Previous doubtful moment", run: previousDoubt },
  replayDoubt: { key: "R", does: "Play the doubtful moment", run: replayDoubt, ...doubt },
  accept: { key: "Y", does: "Make its likely correction", run: acceptDoubt, ...doubt, when: canAccept },
  nextTrack: { key: "T", does: "Select the next track in view", run: () => selectNextInView(false) },
  secondTrack: { key: "Shift+T", does: "Select a second track", run: () => selectNextInView(true) },
  merge: { key: "M", does: "Merge the two selected tracks", run: merge, ...two },
  swap: { key: "W", does: "Swap their ids from this frame on", run: swap, ...two },
  split: { key: "S", does: "Split the selected track at this frame", run: split, ...one },
  remove: { key: "Del", does: "Delete the selected track", run: remove, ...one },
  label: { key: "L", does: "Label the selected track", run: () => byId("label").select(), ...one },
  add: { key: "A", does: "Add someone: drag a box round them", ...tool("add"), ...footage },
  place: { key: "B", does: "Drag the selected track’s right box", ...tool("place"), ...followed },
  extendBack: { key: "Shift+E", does: "Follow it back from where it begins", run: extend(false), ...followed },
  extend: { key: "E", does: "Follow it on from where it ends", run: extend(true), ...followed },
  restartBack: { key: "Shift+F", does: "Follow it again, back from this frame", run: restart(false), ...followed },
  restart: { key: "F", does: "Follow it again, on from this frame", run: restart(true), ...followed },
  cutBefore: { key: "Shift+C", does: "Cut off what it has before this frame", run: cutBefore, ...one },
  cutAfter: { key: "C", does: "Cut off what it has after this frame", run: cutAfter, ...one },
  pull: { key: "D", does: "Drag its outline", ...tool("pull"), ...one },
  paint: { key: "I", does: "Paint into its outline", ...tool("paint"), ...one },
  rub: { key: "X", does: "Paint out of its outline", ...tool("rub"), ...one },
  undo: {
    key: "Ctrl+Z",
    does: "Undo",
    run: () => inTurn(undo),
    when: () => state.past.some((change) => change.part) || state.done > 0,
  },
  redo: { key: "Ctrl+Y", does: "Redo", run: () => inTurn(redo), when: () => state.future.length + state.undone > 0 },
  line: { key: "1", does: "Draw a counting line", run: () => editor.choose("line") },
  zone: { key: "2", does: "Draw a zone", run: () => editor.choose("zone") },
  exclude: { key: "3", does: "Draw an area to leave out of later runs", run: () => editor.choose("exclude") },
  ground: { key: "4", does: "Click points of the ground, for metres", ...tool("ground") },
  finish: { key: "Enter", does: "Finish the zone or area", run: () => editor.finish(), when: () => editor.tool },
  cancel: { key: "Esc", does: "Stop following or drawing, or select nothing", run: cancel },
  bare: { key: "O", does: "Hide or show the outlines", run: () => byId("stage").classList.toggle("bare") },
  fit: { key: "0", does: "Show the whole picture", run: resetZoom },
  zoomIn: { key: "+", does: "Zoom into the timeline", run: () => zoomTimeline(2), repeats: true },
  zoomOut: { key: "-", does: "Zoom out of the timeline", run: () => zoomTimeline(0.5), repeats: true },
  help: { key: "?", does: "This list", run: () => byId("help").showModal() },
};

const isAllowed = (command) => Boolean(state.row) && Boolean(command.when?.() ?? true);

function keyOf(event) {
  const name = KEY_NAMES[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  const control = (event.ctrlKey && !event.altKey) || event.metaKey; // Ctrl with Alt is AltGr
  const shift = event.shiftKey && /^[A-Z←→]$/.test(name); // other keys need Shift on some keyboards
  if (control && shift && name === "Z") return COMMANDS.redo.key;
  return `${control ? "Ctrl+" : ""}${shift ? "Shift+" : ""}${name}`;
}

addEventListener("keydown", (event) => {
  if (event.target.matches("input, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const pressesButton = event.target.matches("button, summary") && [" ", "Enter"].includes(event.key);
  const browses = event.altKey && /^[a-z]/i.test(event.key);
  const command = Object.values(COMMANDS).find(({ key }) => key === keyOf(event));
  if (!command || pressesButton || browses || byId("help").open) return;
  event.preventDefault();
  if (event.repeat && !command.repeats) return;
  if (state.tool === "ground" && command === COMMANDS.remove) dropGroundPoint();
  else if (isAllowed(command)) command.run();
  else if (command.otherwise) say(command.otherwise, "warning");
});

// A clicked button takes no focus, so that Space still plays.
addEventListener("mousedown", (event) => {
  if (!event.target.closest("button, summary") || event.target.closest("form")) return;
  event.preventDefault();
  document.activeElement.blur();
});

const buttons = [...document.querySelectorAll("[data-command]")];
for (const button of buttons) {
  const command = COMMANDS[button.dataset.command];
  button.title = `${command.does} (${command.key})`;
  const hint = command.key.replace("Shift+", "⇧");
  if (!hint.startsWith("Ctrl")) button.append(html("kbd", { ariaHidden: true }, hint));
  // A double click means one, or a split would be followed by the refusal of a second.
  button.onclick = ({ detail }) => (detail < 2 || !button.closest(".once")) && command.run();
}

watch(["row", "selected", "tracks", "past", "tool", "doubt", "waiting"], () => {
  for (const button of buttons) {
    const name = button.dataset.command;
    button.disabled = !isAllowed(COMMANDS[name]);
    button.ariaPressed = name === state.tool ? true : null;
  }
});

byId("keys").append(
  ...Object.values(COMMANDS).map(({ key, does }) =>
    html("div", {}, html("span", {}, html("kbd", {}, key)), does),
  ),
);
