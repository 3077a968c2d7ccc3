// What the page knows. Modules change it with `update` and redraw through `watch`.

export const state = {
  run: null, // what never changes: size, frameCount, frameRate, ...
  tracks: new Map(), // by id: first and last frame, boxes at both ends, hidden stretches, label
  corrections: [],
  doubts: [], // those that are listed
  shapes: [], // lines, zones and excluded areas
  row: null, // the frame on the screen, and its tracks
  selected: [], // at most two ids
  playing: false,
  tool: null, // the kind of shape being drawn
  past: [], // this visit's changes, for undo
  future: [], // and for redo
};

const watchers = [];

export function watch(keys, react) {
  watchers.push({ keys, react });
}

export function update(changes) {
  Object.assign(state, changes);
  for (const { keys, react } of watchers) {
    if (state.run && keys.some((key) => key in changes)) react();
  }
}

/** Select one track, or with `adding` make it the second of a pair or drop it. */
export function select(id, adding = false) {
  if (!state.tracks.has(id)) return;
  const others = state.selected.filter((other) => other !== id);
  const dropping = others.length < state.selected.length;
  update({ selected: !adding ? [id] : dropping ? others : [...others.slice(0, 1), id] });
}
