// Small helpers for building pages. Text always goes in as text, never as markup.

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
