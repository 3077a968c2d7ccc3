// Small helpers for building the page. Text always goes in as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function html(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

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

/** Call `onMove` for each move of the pointer that went down in `event`, and then `onEnd`. */
export function drag(event, onMove, onEnd = () => {}) {
  const dragging = new AbortController();
  const options = { signal: dragging.signal };
  let moved = false;
  const end = (last) => {
    dragging.abort();
    onEnd(moved, last);
  };
  const move = (next) => {
    moved ||= Math.hypot(next.clientX - event.clientX, next.clientY - event.clientY) > 4;
    if (moved) onMove(next);
  };
  addEventListener("pointermove", move, options);
  addEventListener("pointerup", end, options);
  addEventListener("pointercancel", end, options);
}

/** What a track is called on the picture and the timeline. As in the video, a person has only an id. */
export const nameOf = (id, label) => (label === "person" ? `${id}` : `${id} ${label}`);
