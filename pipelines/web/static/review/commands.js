// Everything a key or a button can do. The buttons' hints and the table of keys are made from this list.

import { inTurn, redo, undo } from "./changes.js";
import { merge, remove, split, swap } from "./corrections.js";
import { byId, html, say } from "./dom.js";
import { nextDoubt, previousDoubt, replayDoubt } from "./doubts.js";
import { seek, step, togglePlay } from "./player.js";
import { editor } from "./scene.js";
import { resetZoom } from "./stage.js";
import { select, state, update, watch } from "./state.js";
import { zoomTimeline } from "./timeline.js";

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
  replayDoubt: { key: "R", does: "Play the doubtful moment", run: replayDoubt },
  nextTrack: { key: "T", does: "Select the next track in view", run: () => selectNextInView(false) },
  secondTrack: { key: "Shift+T", does: "Select a second track", run: () => selectNextInView(true) },
  merge: { key: "M", does: "Merge the two selected tracks", run: merge, ...two },
  swap: { key: "W", does: "Swap their ids from this frame on", run: swap, ...two },
  split: { key: "S", does: "Split the selected track at this frame", run: split, ...one },
  remove: { key: "Del", does: "Delete the selected track", run: remove, ...one },
  label: { key: "L", does: "Label the selected track", run: () => byId("label").select(), ...one },
  undo: {
    key: "Ctrl+Z",
    does: "Undo",
    run: () => inTurn(undo),
    when: () => state.past.length + state.corrections.length > 0,
  },
  redo: { key: "Ctrl+Y", does: "Redo", run: () => inTurn(redo), when: () => state.future.length > 0 },
  line: { key: "1", does: "Draw a counting line", run: () => editor.choose("line") },
  zone: { key: "2", does: "Draw a zone", run: () => editor.choose("zone") },
  exclude: { key: "3", does: "Draw an area to leave out of later runs", run: () => editor.choose("exclude") },
  finish: { key: "Enter", does: "Finish the zone or area", run: () => editor.finish(), when: () => state.tool },
  cancel: {
    key: "Esc",
    does: "Stop drawing, or select nothing",
    run: () => (state.tool ? editor.choose(null) : update({ selected: [] })),
  },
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
  const browses = event.altKey && event.key.length > 1;
  const command = Object.values(COMMANDS).find(({ key }) => key === keyOf(event));
  if (!command || pressesButton || browses || byId("help").open) return;
  event.preventDefault();
  if (event.repeat && !command.repeats) return;
  if (isAllowed(command)) command.run();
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
  if (!command.key.startsWith("Ctrl")) button.append(html("kbd", { ariaHidden: true }, command.key));
  button.onclick = () => command.run();
}

watch(["row", "selected", "tracks", "past", "tool"], () => {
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
