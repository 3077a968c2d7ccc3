// The page asks for each picture when it has shown the last, so a slow link just sees fewer of them.

const STATUS_PAUSE = 500;
const PICTURE_PAUSE = 60;
const EVENTS_SHOWN = 60;
const TONES = { watching: "good", connecting: "warning", stuck: "error", lost: "error", failed: "error", ended: "muted" };

let panels = [];

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const get = (address) => fetch(address, { signal: AbortSignal.timeout(15000) });

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function addPanel(_, number) {
  const panel = document.querySelector("#camera").content.firstElementChild.cloneNode(true);
  document.querySelector("#cameras").append(panel);
  followPictures(panel.querySelector("img"), number);
  return panel;
}

async function followPictures(image, number) {
  while (image.isConnected) {
    await new Promise(requestAnimationFrame); // never called in a hidden tab, which then costs nothing
    const rest = pause(PICTURE_PAUSE);
    try {
      const width = Math.round(image.parentElement.clientWidth * devicePixelRatio);
      const response = await get(`cameras/${number}/picture.jpg?width=${width}`);
      if (response.status !== 200) throw new Error("no picture yet");
      const previous = image.src;
      image.src = URL.createObjectURL(await response.blob());
      URL.revokeObjectURL(previous);
      await image.decode();
      image.hidden = false;
    } catch {
      await pause(STATUS_PAUSE);
    }
    await (image.closest(".stale") ? pause(STATUS_PAUSE) : rest);
  }
}

function showCamera(panel, camera) {
  const texts = {
    name: camera.name,
    state: camera.problem ? `${camera.state}: ${camera.problem}` : camera.state,
    fps: camera.fps.toFixed(1),
    lag: camera.lag === null ? "–" : `${Math.round(camera.lag * 1000)} ms`,
    people: camera.people,
    frames: camera.frames.toLocaleString(),
    dropped: camera.dropped.toLocaleString(),
  };
  for (const [name, text] of Object.entries(texts)) panel.querySelector(`.${name}`).textContent = text;
  panel.querySelector(".state").className = `state ${TONES[camera.state]}`;
  panel.classList.toggle("stale", camera.state !== "watching");
  const counts = [
    ...describeCounts(camera.counts),
    ...Object.entries(camera.counts?.others ?? {}).flatMap(([label, theirs]) => describeCounts(theirs, ` (${label})`)),
    ...Object.entries(camera.others).map(([label, count]) => `${label}: ${count} in view`),
  ];
  panel.querySelector(".counts").replaceChildren(...counts.map((text) => element("li", "", text)));
  panel.querySelector(".doubts").replaceChildren(...Object.values(camera.doubts).map((text) => element("p", "", text)));
}

function describeCounts(counts, whose = "") {
  if (!counts) return [];
  const lines = Object.entries(counts.crossings).map(
    ([line, ways]) => `${line}${whose}: ${Object.entries(ways).map(([way, count]) => `${count} ${way}`).join(", ")}`,
  );
  const zones = Object.entries(counts.entries).map(
    ([zone, entries]) => `${zone}${whose}: ${counts.occupancy[zone]} inside, ${entries} entered`,
  );
  return [...lines, ...zones];
}

function showEvents(cameras) {
  const events = cameras.flatMap((camera) => camera.events.map((event) => [camera.name, event]));
  events.sort(([, a], [, b]) => Date.parse(a.clock) - Date.parse(b.clock));
  const rows = events.slice(-EVENTS_SHOWN).reverse().map(([name, { kind, clock, details }]) => {
    const facts = Object.entries(details)
      .filter(([key]) => key !== "last_seen")
      .map(([key, value]) => (key === "reason" || key === "label" ? value : `${key} ${value}`));
    if (cameras.length > 1) facts.unshift(name);
    const when = element("time", "muted figure", new Date(clock).toLocaleTimeString());
    const what = element("span", kind === "camera_lost" ? "error" : "", kind.replaceAll("_", " "));
    return element("li", "", when, element("span", "", what, " ", element("span", "muted", facts.join(", "))));
  });
  document.querySelector("#events").replaceChildren(...rows);
}

for (;;) {
  const status = await get("status").then((response) => response.json()).catch(() => null);
  document.querySelector("#offline").hidden = status !== null;
  if (status === null) {
    for (const panel of panels) panel.classList.add("stale");
  } else {
    if (panels.length !== status.cameras.length) {
      document.querySelector("#cameras").replaceChildren();
      panels = status.cameras.map(addPanel);
    }
    status.cameras.forEach((camera, number) => showCamera(panels[number], camera));
    showEvents(status.cameras);
  }
  await pause(STATUS_PAUSE);
}
