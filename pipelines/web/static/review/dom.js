// Small helpers for building this page.

import { byId } from "../dom.js";

export { byId, drag, html, svg } from "../dom.js";

export function say(text, tone = "good") {
  Object.assign(byId("message"), { textContent: text, className: tone });
}

export const complain = (error) => say(error.message, "error");

/** The colour that the id has in the annotated video. */
export const colourOf = (id) => `hwb(${(id * 0.381966) % 1}turn 25% 0%)`;

export function formatTime(seconds, decimals = 0) {
  const whole = new Date(Math.round(seconds * 1000) % 3600000).toISOString();
  const hours = Math.floor(seconds / 3600);
  return (hours ? `${hours}:` : "") + whole.slice(14, decimals ? 20 + decimals : 19);
}

/** What a track is called on the picture and the timeline. As in the video, a person has only an id. */
export const nameOf = (id, label) => (label === "person" ? `${id}` : `${id} ${label}`);
