// What the page knows. Modules change it with `update` and redraw through `watch`.

export const state = {
  run: null, // what never changes: size, frameCount, frameRate, ...
  tracks: new Map(), // by id: first and last frame, boxes at both ends, hidden stretches, label
  mark: "", // names the corrections that the tracks are shown with
  history: [], // the latest of them, in words
  done: 0, // how many there are
  undone: 0, // and how many can be redone
  doubts: [], // those that are listed
  doubt: null, // the one that is open
  search: null, // how far the search for untracked motion has come
  shapes: [], // lines, zones and excluded areas
  ground: { points: [] }, // as saved, with their misfits
  row: null, // the frame on the screen, and its tracks
  selected: [], // at most two ids
  playing: false,
  tool: null, // the kind of shape being drawn, or one of tools.js
  waiting: 0, // changes that are not saved yet
  following: null, // what the server is doing for one of them, in words
  span: null, // the first and last frame that it has come to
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
