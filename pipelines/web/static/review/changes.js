// Saving, undo and redo. Corrections and drawings share one history, and are saved strictly in order.

import { get, Refusal, send, Silence, Stale } from "./api.js";
import { say } from "./dom.js";
import { redraw } from "./player.js";
import { state, update } from "./state.js";

const CORRECTION = {}; // in `past` and `future`; the server knows which
const ELSEWHERE = {}; // in `past`, where changes that this page didn't make come between its own

let queue = Promise.resolve();
let era = 0; // rises whenever the changes that wait their turn were made on something that no longer holds

export function inTurn(job) {
  const made = era;
  update({ waiting: state.waiting + 1 });
  queue = queue
    .then(() => made === era && job())
    .catch(report)
    .finally(() => update({ waiting: state.waiting - 1 }));
}

async function report(error) {
  if (error instanceof Silence) era += 1;
  update({ shapes: state.shapes }); // whatever was dragged goes back
  if (error instanceof Stale) await catchUp().catch(() => {});
  const lead = error instanceof Silence ? "That change may not be saved" : "Not saved";
  say(`${lead}: ${error.message}`, "error");
  if (!(error instanceof Refusal)) reportError(error);
}

function takeTracks({ tracks, gone = [], state: mark, history, done, undone }, known = new Map()) {
  const byId = new Map(known);
  for (const id of gone) byId.delete(id);
  for (const track of tracks) byId.set(track.id, track);
  const selected = state.selected.filter((id) => byId.has(id));
  update({ tracks: byId, mark, history, done, undone, selected });
}

export const loadTracks = async () => takeTracks(await get("tracks", 0));

/** Show what was saved elsewhere. A selected id may now be someone else's. */
export async function catchUp() {
  await loadTracks();
  era += 1;
  // How many of this page's own corrections are left is unknown, so undo stops here to say so.
  update({ selected: [], past: [...state.past.filter((one) => one.part), ELSEWHERE], future: [] });
  await redraw();
}

/** The shapes or the ground, as the scene file has them. Undo can't go back past what was saved elsewhere. */
export async function loadPart(part) {
  const saved = await get(part);
  if (JSON.stringify(saved) === JSON.stringify(state[part])) return;
  const others = (changes) => changes.filter((change) => change.part !== part);
  update({ [part]: saved, past: others(state.past), future: others(state.future) });
}

async function saveCorrection(path, correction) {
  say("Saving…", "muted");
  const answer = await send("POST", path, correction);
  takeTracks(answer, state.tracks);
  await redraw();
  return answer;
}

/** The server refuses if the file no longer holds `before`, as after an edit in another window. */
async function savePart(part, before, after) {
  say("Saving…", "muted");
  try {
    update({ [part]: await send("PUT", part, { before, after }) });
  } catch (refusal) {
    if (!(refusal instanceof Silence)) await loadPart(part);
    throw refusal;
  }
}

function remember(change, text) {
  update({ past: [...state.past, change], future: [] });
  say(`Saved: ${text}`);
}

/** Gives the id of the track that came of it. */
export async function correct(correction) {
  const { text, subject } = await saveCorrection("corrections", correction);
  remember(CORRECTION, text);
  return subject;
}

/** `change` makes the new list of shapes or points from the present one. */
export async function changePart(part, text, change) {
  const listed = () => state[part].points ?? state[part];
  const before = listed();
  await savePart(part, before, change(before));
  remember({ part, before, after: listed(), text }, `${text}, in ${state.run.scenePath}`);
}

export async function undo() {
  // Corrections of earlier visits are undone too, once this visit's changes are.
  const change = state.past.at(-1) ?? CORRECTION;
  if (change === ELSEWHERE) {
    update({ past: state.past.slice(0, -1) });
    if (!state.done) return undo();
    const last = state.history.at(-1);
    return say(`The last correction may have been made elsewhere: “${last}”. Undo again to go on.`, "warning");
  }
  if (change.part) await savePart(change.part, change.after, change.before);
  const { text } = change.part ? change : await saveCorrection("undo");
  update({ past: state.past.slice(0, -1), future: [...state.future, change] });
  say(`Undone: ${text}`);
}

export async function redo() {
  const change = state.future.at(-1) ?? CORRECTION;
  if (change.part) await savePart(change.part, change.before, change.after);
  const { text } = change.part ? change : await saveCorrection("redo");
  update({ past: [...state.past, change], future: state.future.slice(0, -1) });
  say(`Redone: ${text}`);
}
