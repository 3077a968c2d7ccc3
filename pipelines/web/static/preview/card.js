// One camera: its picture, its figures and its counts.

import { html } from "../dom.js";
import { setText, showTexts } from "./lists.js";
import { addressOf, pause, request } from "./server.js";
import { timeOf } from "./words.js";

const PICTURE_PAUSE = 60;
const RETRY_PAUSE = 500;
const TONES = { watching: "good", connecting: "warning", ended: "muted" };
const FIGURES = { people: "People", fps: "Frames a second", lag: "Lag", frames: "Frames", dropped: "Dropped" };
const RECEIVERS = { webhook: "The webhook", mqtt: "The MQTT broker" };

export class Card {
  #camera;
  #pictured = null; // when the picture on the screen came
  #isWatching = false;
  #hasPicture = false;

  /** Without `withScene`, the picture has no lines and zones, for a page that draws its own. */
  constructor(camera, withScene = true) {
    const part = (tag, className, ...children) => html(tag, { className }, ...children);
    const setUp = html("a", { href: addressOf(camera.key) }, "Set up");
    const image = html("img", { alt: "The newest picture, with everyone outlined", hidden: true });
    const figures = Object.entries(FIGURES).map(([key, name]) => html("div", {}, html("dt", {}, name), part("dd", key)));
    this.#camera = camera;
    this.stage = part("div", "stage", image, part("div", "age"));
    this.element = part(
      "section",
      "camera panel",
      part("div", "title", part("strong", "name", camera.name), setUp, part("span", "state")),
      this.stage,
      part("dl", "figure", ...figures),
      part("div", "since muted"),
      part("ul", "counts figure"),
      part("ul", "doubts warning"),
    );
    this.#followPictures(image, withScene);
  }

  /** Null means that the server doesn't answer. */
  show(latest) {
    const camera = (this.#camera = latest ?? this.#camera);
    const now = (this.#isWatching = latest?.state === "watching");
    const counts = describeCounts(camera, now);
    const texts = {
      state: latest ? [camera.state, camera.problem].filter(Boolean).join(": ") : "unknown",
      people: now ? camera.people : "–",
      fps: now ? camera.fps.toFixed(1) : "–",
      lag: now && camera.lag !== null ? `${Math.round(camera.lag * 1000)} ms` : "–",
      frames: camera.frames.toLocaleString(),
      dropped: camera.dropped.toLocaleString(),
      since: counts.length && camera.since ? `Counted since ${timeOf(camera.since)}` : "",
    };
    for (const [name, text] of Object.entries(texts)) setText(this.#part(name), text);
    this.#part("state").className = `state ${TONES[latest?.state] ?? "error"}`;
    if (camera.size) this.stage.style.setProperty("--aspect", camera.size[0] / camera.size[1]);
    showTexts(this.#part("counts"), counts);
    showTexts(this.#part("doubts"), latest ? describeTroubles(camera) : []);
    this.#showAge();
  }

  #part(name) {
    return this.element.querySelector(`.${name}`);
  }

  #showAge() {
    this.element.classList.toggle("stale", !(this.#isWatching && this.#hasPicture));
    setText(this.#part("age"), this.#pictured ? `Last picture at ${timeOf(this.#pictured)}` : "No picture");
  }

  /** Each picture is asked for when the last has been shown, so a slow link just sees fewer of them. */
  async #followPictures(image, withScene) {
    for (;;) {
      await new Promise(requestAnimationFrame); // never called in a hidden tab, which then costs nothing
      const rest = pause(this.#hasPicture ? PICTURE_PAUSE : RETRY_PAUSE);
      const width = Math.round(this.stage.clientWidth * devicePixelRatio);
      try {
        const response = await request(addressOf(this.#camera.key, `picture.jpg?width=${width}&scene=${+withScene}`));
        if (response.status !== 200) throw new Error("no picture");
        const previous = image.src;
        image.src = URL.createObjectURL(await response.blob());
        URL.revokeObjectURL(previous);
        await image.decode();
        [image.hidden, this.#hasPicture, this.#pictured] = [false, true, this.#camera.seen];
      } catch {
        this.#hasPicture = false;
      }
      this.#showAge();
      await rest;
    }
  }
}

function describeCounts({ counts, others }, isCurrent) {
  if (!counts) return [];
  const describe = ({ crossings, entries, occupancy }, whose) => [
    ...Object.entries(crossings).map(([line, ways]) => {
      const each = Object.entries(ways).map(([way, count]) => `${count} ${way}`);
      return `${line}${whose}: ${each.join(", ")}`;
    }),
    ...Object.entries(entries).map(
      ([zone, count]) => `${zone}${whose}: ${isCurrent ? `${occupancy[zone]} inside, ` : ""}${count} entered`,
    ),
  ];
  return [
    ...describe(counts, ""),
    ...Object.entries(counts.others).flatMap(([label, theirs]) => describe(theirs, ` (${label})`)),
    ...Object.entries(isCurrent ? others : {}).map(([label, count]) => `${label}: ${count} in view`),
  ];
}

function describeTroubles({ doubts, idle_rules, notify }) {
  const receivers = Object.entries(notify).filter(([, { problem, lost }]) => problem || lost);
  return [
    ...idle_rules.map((reason) => `The ${reason}. It is silent until that is drawn.`),
    ...receivers.map(
      ([name, { problem, waiting, lost }]) =>
        `${RECEIVERS[name]}: ${problem ?? "reached again"}. Alerts waiting: ${waiting}; lost: ${lost}.`,
    ),
    ...Object.values(doubts),
  ];
}
