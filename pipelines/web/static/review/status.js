// Asks the server every moment whether it is there, what was saved elsewhere, and how far its work has come.

import { get, giveUp, Silence } from "./api.js";
import { catchUp, loadPart } from "./changes.js";
import { byId, say } from "./dom.js";
import { state, update, watch } from "./state.js";

const PATIENCE = 8; // seconds without an answer, after which the server is taken to hang
const AT_REST = 1.5; // seconds between questions
const AT_WORK = 0.15;

let scene = null; // the stamp of the scene file that is shown
let wake = () => {};

async function ask() {
  const [mark, wasIdle] = [state.mark, !state.waiting];
  const status = await get("status", PATIENCE);
  update({ search: status.search, span: state.following ? status.span : null });
  if (!wasIdle || state.waiting || mark !== state.mark) return; // the news may be this page's own
  if (status.state !== mark) {
    await catchUp();
    say("The tracks were changed elsewhere. This is how they are now.", "warning");
  }
  if (status.scene !== scene) await Promise.all(["shapes", "ground"].map(loadPart));
  scene = status.scene;
}

export async function keepInTouch() {
  for (;;) {
    try {
      await ask();
      byId("alarm").textContent = "";
    } catch (error) {
      if (error instanceof Silence) giveUp();
      const advice = error instanceof Silence ? " Nothing can be saved until it does." : "";
      byId("alarm").textContent = error.message + advice;
    }
    await new Promise((resolve) => {
      wake = resolve;
      setTimeout(resolve, 1000 * (state.following ? AT_WORK : AT_REST));
    });
  }
}

watch(["following"], () => wake());

watch(["following", "span"], () => {
  const [first, last] = state.span ?? [];
  byId("progress").hidden = !state.following;
  byId("progress-text").textContent = state.following + (state.span ? `: frames ${first}–${last}` : "…");
});

addEventListener("beforeunload", (event) => state.waiting && event.preventDefault());
