// One camera, with the shape editor over its picture. Every change is saved and in force at once.

import { byId, svg } from "../dom.js";
import { Editor } from "../editor/editor.js";
import { Card } from "./card.js";
import { showTexts } from "./lists.js";
import { showNews } from "./news.js";
import { addressOf, followStatus, request } from "./server.js";
import { describeRule } from "./words.js";

const key = decodeURIComponent(location.pathname.split("/").at(-2));
const tools = [...document.querySelectorAll("[data-tool]")];

let card, editor, version;
let shapes = [];
let rules = [];
let queue = Promise.resolve();
const past = []; // this visit's changes, for undo

const say = (text, tone) => Object.assign(byId("message"), { textContent: text, className: tone });

/** Changes are saved strictly in order. */
function inTurn(job) {
  queue = queue.then(job).catch((error) => say(error.message, "error"));
}

async function exchange(options) {
  try {
    shapes = await (await request(addressOf(key, "scene"), options)).json();
  } finally {
    editor.show(shapes); // so what could not be saved doesn't stay on the screen
  }
}

/** The server refuses if it no longer holds `before`, as after an edit in another window. */
const replace = (before, after) => exchange({ method: "PUT", body: JSON.stringify({ before, after }) });

/** A new line or zone takes the name that the rules are waiting for, if there is just one. */
function namedForRules(before, after) {
  if (after.length <= before.length) return after;
  const shape = after.at(-1);
  const awaited = new Set(rules.map((rule) => rule[shape.kind]).filter(Boolean));
  for (const { kind, name } of before) if (kind === shape.kind) awaited.delete(name);
  return awaited.size === 1 ? after.with(-1, { ...shape, name: [...awaited][0] }) : after;
}

function save(text, change) {
  inTurn(async () => {
    const before = shapes;
    await replace(before, namedForRules(before, change(before)));
    past.push({ text, before, after: shapes });
    say(`Saved: ${text}`, "good");
  });
}

function undo() {
  if (editor.tool) return editor.dropCorner();
  inTurn(async () => {
    if (!past.length) return say("There is nothing to undo.", "muted");
    const { text, before, after } = past.at(-1);
    await replace(after, before);
    past.pop();
    say(`Undone: ${text}`, "good");
  });
}

function openEditor(size) {
  const [layer, handles] = [svg("g"), svg("g")];
  card.stage.append(svg("svg", { viewBox: `0 0 ${size.join(" ")}`, preserveAspectRatio: "none" }, layer, handles));
  const fit = () => card.stage.style.setProperty("--pixel", size[0] / card.stage.clientWidth);
  new ResizeObserver(fit).observe(card.stage);
  editor = new Editor({
    stage: card.stage,
    shapes: layer,
    handles,
    list: byId("shape-list"),
    size: () => size,
    save,
    onTool(tool, hint) {
      for (const button of tools) button.ariaPressed = button.dataset.tool === tool;
      say(hint, "muted");
    },
  });
  for (const button of tools) button.onclick = () => editor.choose(button.dataset.tool);
  byId("undo").onclick = undo;
  addEventListener("keydown", (event) => {
    if ((event.ctrlKey || event.metaKey) && event.key === "z" && !event.target.matches("input")) undo();
  });
  byId("tools").disabled = false;
}

followStatus((cameras) => {
  const camera = cameras?.find((one) => one.key === key) ?? null;
  if (camera && !card) {
    card = new Card(camera, false);
    card.stage.after(byId("tools"));
    byId("cameras").append(card.element);
    document.title = `${camera.key} · Snaketrack live`;
    showTexts(byId("rules"), Object.entries(camera.rules).map(([name, rule]) => `${name}: ${describeRule(rule)}`));
  }
  card?.show(camera);
  if (!camera) return;
  rules = Object.values(camera.rules);
  showNews([camera]);
  if (camera.size && !editor) openEditor(camera.size);
  if (editor && camera.scene !== version) {
    version = camera.scene;
    inTurn(() => exchange());
  }
});
