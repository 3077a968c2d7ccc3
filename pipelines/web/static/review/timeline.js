// Two strips under the picture: the whole run, and the tracks of a part of it as bars.

import { byId, colourOf, drag, nameOf } from "./dom.js";
import { seek } from "./player.js";
import { select, state, watch } from "./state.js";

const FIRST_SPAN = 120; // seconds in view at the start
const SHORTEST_SPAN = 20; // frames
const MARKS = 10; // pixels kept for the marks of doubtful moments
const TALLEST_LANE = 20;

const overview = byId("overview");
const timeline = byId("timeline");

let view = { first: 0, span: 1 }; // in frames
let bars = []; // where each track was last drawn

/** Clear a canvas, and give its pen and the mapping from frames to its pixels. */
function begin(canvas, { first, span }) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const xOf = (frame) => ((frame - first) / span) * width;
  const fill = (colour, from, to, top, tall) => {
    pen.fillStyle = colour;
    pen.fillRect(xOf(from), top, Math.max(xOf(to + 1) - xOf(from), 2), tall);
  };
  const mark = (colour, frame, tall) => fill(colour, frame + 0.5, frame - 0.5, 0, tall);
  return { pen, height, xOf, fill, mark };
}

/** Put each track in the first lane that is free. Tracks come in the order of their first frames. */
function lanesOf(tracks) {
  const ends = [];
  return tracks.map(({ first, last }) => {
    const free = ends.findIndex((end) => end < first);
    const lane = free < 0 ? ends.length : free;
    ends[lane] = last + state.run.frameRate / 2;
    return lane;
  });
}

function drawOverview() {
  const { height, fill, mark } = begin(overview, { first: 0, span: state.run.frameCount });
  fill("#ffffff22", view.first, view.first + view.span - 1, 0, height);
  for (const [place, id] of state.selected.entries()) {
    const track = state.tracks.get(id);
    fill(colourOf(id), track.first, track.last, 11 + 5 * place, 4);
  }
  for (const doubt of state.doubts) mark("#f0b849", doubt.frame, MARKS - 2);
  mark("#fff", state.row.frame, height);
}

function drawTracks() {
  const { pen, height, xOf, fill, mark } = begin(timeline, view);
  const inView = ({ first, last }) => last >= view.first && first < view.first + view.span;
  const tracks = [...state.tracks.values()].filter(inView);
  tracks.sort((a, b) => a.first - b.first || a.id - b.id);
  const lanes = lanesOf(tracks);
  const laneCount = lanes.reduce((most, lane) => Math.max(most, lane + 1), 1);
  const pitch = Math.min(TALLEST_LANE, (height - MARKS) / laneCount);
  pen.font = `600 ${Math.min(12, pitch - 1)}px system-ui`;
  pen.textBaseline = "middle";
  pen.strokeStyle = "#fff";
  pen.lineWidth = 2;
  bars = tracks.map(({ id, first, last, hidden, label }, place) => {
    const [top, tall] = [MARKS + lanes[place] * pitch, pitch * 0.85];
    const [left, right] = [Math.max(xOf(first), 0), xOf(last + 1)];
    const name = nameOf(id, label);
    fill(colourOf(id), first, last, top, tall);
    for (const [from, to] of hidden) fill("#14171c77", from, to, top, tall);
    if (state.selected.includes(id)) pen.strokeRect(left, top, right - left, tall);
    pen.fillStyle = "#000";
    if (pitch > 8 && pen.measureText(name).width + 4 < right - left)
      pen.fillText(name, left + 3, top + tall / 2 + 1);
    return { id, left, right, top, bottom: top + pitch };
  });
  if (state.span) fill("#5cc8a855", ...state.span, 0, height);
  for (const doubt of state.doubts) mark("#f0b849", doubt.frame, MARKS - 2);
  mark("#fff", state.row.frame, height);
}

function draw() {
  if (!state.row) return;
  drawOverview();
  drawTracks();
}

function setView(first, span) {
  view = { first: Math.max(0, Math.min(state.run.frameCount - span, first)), span };
  draw();
}

export function zoomTimeline(factor, about = state.row.frame) {
  const span = Math.min(state.run.frameCount, Math.max(SHORTEST_SPAN, view.span / factor));
  setView(about - ((about - view.first) * span) / view.span, span);
}

function frameAt(event, canvas) {
  const { first, span } = canvas === timeline ? view : { first: 0, span: state.run.frameCount };
  const { left, width } = canvas.getBoundingClientRect();
  return first + Math.max(0, Math.min(1, (event.clientX - left) / width)) * (span - 1e-6);
}

function scrub(event, canvas) {
  const follow = (moved) => seek(Math.floor(frameAt(moved, canvas)));
  follow(event);
  drag(event, follow);
}

overview.onpointerdown = (event) => scrub(event, overview);

timeline.onpointerdown = (event) => {
  const { offsetX: x, offsetY: y } = event;
  const bar = bars.find(
    ({ left, right, top, bottom }) => x >= left - 2 && x <= right + 2 && y >= top && y < bottom,
  );
  if (!bar) return event.shiftKey || scrub(event, timeline);
  // Selecting leaves the playhead where the correction is to be made.
  select(bar.id, event.shiftKey);
  drag(event, (moved) => seek(Math.floor(frameAt(moved, timeline))));
};

timeline.ondblclick = (event) => seek(Math.floor(frameAt(event, timeline)));

timeline.onwheel = (event) => {
  event.preventDefault();
  if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    setView(view.first + (event.deltaX / timeline.clientWidth) * view.span, view.span);
  } else {
    zoomTimeline(Math.exp(-event.deltaY / 300), frameAt(event, timeline));
  }
};

watch(["run"], () => {
  setView(0, Math.min(state.run.frameCount, Math.max(SHORTEST_SPAN, FIRST_SPAN * state.run.frameRate)));
  new ResizeObserver(draw).observe(timeline);
});

watch(["row"], () => {
  const place = (state.row.frame + 0.5 - view.first) / view.span;
  setView(place < -0.01 || place > 1.01 ? state.row.frame - view.span / 2 : view.first, view.span);
});

watch(["tracks", "doubts", "selected", "span"], draw);
