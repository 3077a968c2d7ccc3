// Events, rules and times as sentences.

export function duration(seconds) {
  if (seconds < 60) return `${Number(seconds.toFixed(seconds < 10 ? 1 : 0))} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** With its date, unless that is today's. */
export function timeOf(clock) {
  const date = new Date(clock);
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? date.toLocaleTimeString() : date.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const who = ({ label, track }) => `${label === "other" ? "Object" : capital(label)} ${track}`;
const crossing = (event) => `${who(event)} crossed ${event.line}, going ${event.direction}`;

const LEAVING = {
  still: (zone, stay) => `has kept still in ${zone}, and is no longer followed after ${stay}`,
  lost: (zone, stay) => `was lost in ${zone} after ${stay}`,
  stopped: (zone, stay) => `had been in ${zone} for ${stay} when counting stopped`,
};

export function describeAlert(alert) {
  if (alert.line !== undefined) return crossing(alert);
  const isStay = alert.dwell >= 1;
  return `${who(alert)} ${isStay ? `has been in ${alert.zone} for ${duration(alert.dwell)}` : `entered ${alert.zone}`}`;
}

const SENTENCES = {
  track_began: (event) => `${who(event)} came into view`,
  track_ended: (event) => `${who(event)} has gone`,
  line_crossed: crossing,
  zone_entered: (event) => `${who(event)} entered ${event.zone}`,
  zone_left({ zone, dwell, reason, ...event }) {
    const stay = duration(dwell);
    return `${who(event)} ${LEAVING[reason]?.(zone, stay) ?? `left ${zone} after ${stay}`}`;
  },
  alert: (event) => `Alert ${event.alert}: ${describeAlert(event)}`,
  camera_lost: ({ reason }) => `The camera was lost: ${reason}`,
  camera_back: ({ away }) => `The camera is back after ${duration(away)}`,
  camera_moving: () => "The camera is moving, so tracking has paused",
  camera_steady: () => "The camera is steady again",
  scene_changed: () => "The view has changed, and is being learned",
  crowded: () => "There are more people than can be followed",
};

export const describeEvent = ({ kind, details }) => SENTENCES[kind]?.(details) ?? capital(kind.replaceAll("_", " "));

export function describeRule({ zone, line, direction, label, after, cooldown }) {
  const stay = after ? `stays in ${zone} for ${duration(after)}` : `enters ${zone}`;
  const act = line === null ? stay : `crosses ${line}${direction ? `, going ${direction}` : ""}`;
  return `any ${label} ${act}${cooldown ? `, at most once in ${duration(cooldown)}` : ""}`;
}
