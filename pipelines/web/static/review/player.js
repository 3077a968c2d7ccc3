// Moving through the run. The server decodes each frame, so picture and outlines always belong together,
// whatever the codec and however uneven the timestamps.

import { get, getPicture } from "./api.js";
import { byId, complain, formatTime } from "./dom.js";
import { state, update, watch } from "./state.js";

const LONGEST_WAIT = 2; // seconds; a camera may have been away for hours

let wanted = 0; // the frame that the user last asked for
let arriving = null; // the promise of getting there
let home = null; // the frame to go back to once a replay ends
let turn = 0; // rises whenever what is being fetched or played stops being wanted

const within = (frame) => Math.max(0, Math.min(state.run.frameCount - 1, Math.round(frame)));
const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

async function load(frame) {
  // Tracks can still be corrected where the footage can't be read.
  const loading = getPicture(frame).catch(complain);
  const [row, picture] = await Promise.all([get(`frames/${frame}`), loading]);
  return { row, picture };
}

function show({ row, picture }) {
  const canvas = byId("picture");
  canvas.width = picture?.width ?? 1;
  canvas.height = picture?.height ?? 1;
  if (picture) canvas.getContext("2d").drawImage(picture, 0, 0);
  picture?.close();
  update({ row });
}

/** One request at a time, so that a held key or a drag never builds a queue. */
async function arrive() {
  try {
    let asked;
    do {
      asked = turn;
      show(await load(wanted));
    } while (asked !== turn);
    history.replaceState(null, "", `#${wanted}`);
    return wanted;
  } catch (error) {
    wanted = state.row?.frame ?? wanted;
    byId("frame").value = wanted;
    throw error;
  } finally {
    arriving = null;
  }
}

export function seek(frame) {
  turn += 1;
  wanted = within(frame);
  home = null;
  update({ playing: false });
  return (arriving ??= arrive());
}

export const step = (frames) => seek(wanted + frames);

export const pause = () => state.playing && seek(wanted);

/** Show the frame again, as it has been corrected. A failure is no matter for whoever saved that. */
export const redraw = () => seek(wanted).catch(() => {});

/** Stop, on the moment itself if it was being replayed. Gives the frame once it is on the screen. */
export async function settle() {
  if (state.playing || home !== null) return seek(home ?? wanted);
  const frame = wanted;
  await arriving;
  return frame;
}

/**
 * Play from `first` to `last` at the footage's own pace, skipping frames if the machine can't keep up.
 * Then go `back` to a frame, if one is given.
 */
export async function play(first, last = state.run.frameCount - 1, back = null) {
  const started = seek(first);
  home = back;
  const mine = turn;
  await started;
  if (mine !== turn) return;
  update({ playing: true });
  let due = performance.now() / 1000;
  try {
    while (wanted < within(last)) {
      const speed = Number(byId("speed").value);
      const late = Math.min(performance.now() / 1000 - due, 1);
      const stride = Math.max(1, Math.floor(late * speed * state.run.frameRate));
      const next = await load(within(Math.min(wanted + stride, last)));
      const now = performance.now() / 1000;
      due = Math.max(due, now - 1) + Math.min(next.row.time - state.row.time, LONGEST_WAIT) / speed;
      await sleep(due - now);
      if (mine !== turn) return;
      wanted = next.row.frame;
      show(next);
    }
    if (back !== null) await seek(back);
  } finally {
    if (mine === turn) update({ playing: false });
  }
}

export function togglePlay() {
  return state.playing ? pause() : play(wanted < state.run.frameCount - 1 ? wanted : 0);
}

watch(["row"], () => {
  const { frame, time, clock } = state.row;
  const parts = [`of ${state.run.frameCount - 1}`, formatTime(time, 3), clock];
  if (document.activeElement !== byId("frame")) byId("frame").value = frame;
  byId("time").textContent = parts.filter(Boolean).join(" · ");
});

watch(["playing"], () => {
  byId("play").firstChild.textContent = state.playing ? "Pause" : "Play";
});

byId("frame").onchange = ({ target }) => {
  target.blur();
  seek(Number(target.value));
};
byId("speed").onchange = ({ target }) => target.blur();
