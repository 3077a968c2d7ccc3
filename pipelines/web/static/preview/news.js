// The recent alerts, whose pictures play their clips, and the recent events.

import { byId, html } from "../dom.js";
import { showRows } from "./lists.js";
import { addressOf } from "./server.js";
import { describeAlert, describeEvent, timeOf } from "./words.js";

const MOST_SHOWN = 60;
const LEAD_IN = 4;
const TONES = { camera_lost: "error", alert: "warning" };

const when = (clock) => html("time", { className: "muted figure", dateTime: clock }, timeOf(clock));

function play(camera, alert) {
  const [src, poster] = [alert.clip, alert.snapshot].map((path) => addressOf(camera.key, path));
  const video = html("video", { src, poster, controls: true, autoplay: true, muted: true, playsInline: true });
  video.currentTime = Math.max(alert.clip_time - LEAD_IN, 0); // alerts in quick succession share a clip
  const problem = html("p", { className: "warning", hidden: true }, "This browser can't play the clip: save it.");
  video.onerror = () => (problem.hidden = false);
  const title = html("strong", {}, `${alert.alert}, ${timeOf(alert.clock)}`);
  const save = html("a", { href: src, download: `${camera.key} ${alert.clip.replaceAll("/", " ")}` }, "Save");
  const bar = html("form", { method: "dialog" }, title, save, html("button", { autofocus: true }, "Close"));
  const dialog = html("dialog", { className: "panel", onclose: () => dialog.remove() }, bar, problem, video);
  document.body.append(dialog);
  dialog.showModal();
}

function alertRow(camera, alert, prefix) {
  const picture = html("img", { loading: "lazy", src: addressOf(camera.key, alert.snapshot), alt: "" });
  const button = html("button", { ariaLabel: `Play the clip of ${alert.alert}` }, picture);
  button.onclick = () => play(camera, alert);
  const words = [html("strong", {}, prefix + alert.alert), describeAlert(alert), when(alert.clock)];
  return html("li", {}, button, html("div", {}, ...words));
}

function eventRow(_, event, prefix) {
  const sentence = html("span", { className: TONES[event.kind] ?? "" }, prefix + describeEvent(event));
  return html("li", {}, when(event.clock), sentence);
}

function showNewest(cameras, kind, keyOf, makeRow) {
  const items = cameras.flatMap((camera) => camera[kind].map((item) => [camera, item]));
  items.sort(([, a], [, b]) => Date.parse(a.clock) - Date.parse(b.clock));
  const entries = items.slice(-MOST_SHOWN).map(([camera, item]) => {
    const prefix = cameras.length > 1 ? `${camera.name}: ` : "";
    return [`${camera.key}/${keyOf(item)}`, () => makeRow(camera, item, prefix)];
  });
  showRows(byId(kind), entries.reverse());
}

export function showNews(cameras) {
  showNewest(cameras, "alerts", (alert) => alert.snapshot, alertRow);
  showNewest(cameras, "events", (event) => event.number, eventRow);
}
