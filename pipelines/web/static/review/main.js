// Opens the run. Each imported module looks after its own part of the page.

import { get, Refusal } from "./api.js";
import { loadTracks } from "./changes.js";
import "./commands.js";
import { byId, complain, html } from "./dom.js";
import { seek } from "./player.js";
import { update } from "./state.js";
import { keepInTouch } from "./status.js";

addEventListener("unhandledrejection", (event) => {
  complain(event.reason);
  if (event.reason instanceof Refusal) event.preventDefault();
});

const frameInAddress = () => Number(location.hash.slice(1)) || 0;

async function open() {
  const run = await get("run");
  document.title = `${run.folder} · Snaketrack review`;
  byId("folder").textContent = run.folder;
  byId("notes").append(...run.notes.map((note) => html("div", {}, note)));
  update({ run });
  addEventListener("hashchange", () => seek(frameInAddress()));
  await Promise.all([seek(frameInAddress()), loadTracks()]);
  keepInTouch();
}

open();
