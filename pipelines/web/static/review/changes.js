// Saving, undo and redo. Corrections and drawings share one history, and are saved strictly in order.

import { get, send } from "./api.js";
import { complain, say } from "./dom.js";
import { pause, seek } from "./player.js";
import { state, update } from "./state.js";

let queue = Promise.resolve();

export function inTurn(job) {
  queue = queue.then(job).catch(complain);
}

export function describe({ action, track, into, other, frame, label }) {
  return {
    merge: `Merge ${track} into ${into}`,
    split: `Split ${into} off ${track} at frame ${frame}`,
    swap: `Swap ${track} and ${other} from frame ${frame}`,
    delete: `Delete ${track}`,
    label: label ? `Label ${track} “${label}”` : `Give ${track} the tracker’s label`,
  }[action];
}

export function takeTracks({ tracks, corrections }) {
  const byNumber = new Map(tracks.map((track) => [track.id, track]));
  update({ tracks: byNumber, corrections, selected: state.selected.filter((id) => byNumber.has(id)) });
}

async function saveCorrection(method, path, correction) {
  const answer = await send(method, path, correction);
  takeTracks(answer);
  await seek(pause());
  return answer.changed;
}

/** The server refuses if the file no longer holds `before`, as after an edit in another window. */
async function saveShapes(before, after) {
  try {
    update({ shapes: await send("PUT", "scene", { before, after }) });
  } catch (refusal) {
    update({ shapes: await get("scene") });
    throw refusal;
  }
  return state.shapes;
}

function remember(change, text) {
  update({ past: [...state.past, change], future: [] });
  say(`Saved: ${text}`);
}

export async function correct(correction) {
  const saved = await saveCorrection("POST", "corrections", correction);
  remember({ correction: saved }, describe(saved));
  return saved;
}

/** `change` makes the new list of shapes from the present one. */
export function reshape(text, change) {
  inTurn(async () => {
    const before = state.shapes;
    const after = await saveShapes(before, change(before));
    remember({ before, after, text }, `${text}, in ${state.run.scenePath}`);
  });
}

export async function undo() {
  // Corrections of earlier visits are undone too, once this visit's changes are.
  let change = state.past.at(-1);
  if (change?.before) await saveShapes(change.after, change.before);
  else change = { correction: await saveCorrection("DELETE", "corrections/last") };
  update({ past: state.past.slice(0, -1), future: [...state.future, change] });
  say(`Undone: ${change.text ?? describe(change.correction)}`);
}

export async function redo() {
  const change = state.future.at(-1);
  if (!change) return;
  if (change.before) await saveShapes(change.before, change.after);
  else await saveCorrection("POST", "corrections", change.correction);
  update({ past: [...state.past, change], future: state.future.slice(0, -1) });
  say(`Redone: ${change.text ?? describe(change.correction)}`);
}
