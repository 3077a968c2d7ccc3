// Links into the video work without this script. With it, they play on the page.
const player = document.getElementById("player");
const [screen, video, overlay, tag] = [".screen", "video", "svg", ".tag"].map((name) => player.querySelector(name));
let playing = { name: "", marks: [] };

function say(id) {
  for (const notice of player.querySelectorAll("p")) notice.hidden = notice.id !== id;
  screen.hidden = id === "missing" || id === "foreign";
}

function play(address, marks = []) {
  playing = { name: address.split("#")[0], marks };
  for (const name of player.querySelectorAll("p b")) name.textContent = decodeURIComponent(playing.name);
  const { scene: number, lead } = playlist.videos[playing.name];
  const scene = playlist.scenes[number];
  overlay.setAttribute("viewBox", `0 0 ${scene?.size.join(" ") ?? "1 1"}`);
  overlay.innerHTML = (scene?.shapes ?? []).map((points) => `<polygon points="${points.join(" ")}"/>`).join("");
  say(scene && (lead === null ? "outdated" : "original"));
  video.src = lead && address === playing.name ? `${address}#t=${lead}` : address;
}

// A page on a disk may not read the video's bytes. Its length and size must vouch for it, and so must the
// size of the run folder's badge, unless the video was sent without one.
async function isOurs() {
  const { seconds, size, badge } = playlist.videos[playing.name];
  const hasOurSide = size.includes(video.videoWidth) || size.includes(video.videoHeight); // pixels may not be square
  if (!hasOurSide || Math.abs(video.duration - (seconds ?? video.duration)) >= 0.25) return false;
  const image = new Image();
  await new Promise((settle) => {
    image.onload = image.onerror = settle;
    image.src = playing.name.replace(/[^/]*$/, playlist.badge);
  });
  return !image.naturalWidth || (image.naturalWidth === badge[0] && image.naturalHeight === badge[1]);
}

// On an outdated video, the id that the report gives a track goes along with it.
function followTrack() {
  const now = video.currentTime - playlist.videos[playing.name].lead;
  const after = playing.marks.findIndex(([time]) => time >= now);
  tag.hidden = after < 0 || now < playing.marks[0][0] - 0.1;
  if (!tag.hidden) {
    const [from, to] = [playing.marks[Math.max(after - 1, 0)], playing.marks[after]];
    const share = (now - from[0]) / (to[0] - from[0] || 1);
    [tag.style.left, tag.style.top] = [1, 2].map((axis) => `${100 * (from[axis] + share * (to[axis] - from[axis]))}%`);
  }
  if (player.open) requestAnimationFrame(followTrack);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  player.querySelector("h3").textContent = (link.innerText ?? link.textContent).trim().replace(/\n+/g, " · ");
  tag.textContent = link.querySelector("b")?.textContent;
  play(link.getAttribute("href"), JSON.parse(link.dataset.marks ?? "[]"));
  player.showModal();
  followTrack();
});

video.addEventListener("loadedmetadata", async () => {
  screen.style.setProperty("--aspect", video.videoWidth / video.videoHeight); // no bars, which would move the id
  if (!(await isOurs())) say("foreign");
  else if (player.open) video.play().catch(() => {});
});
video.addEventListener("error", () => say("missing"));
video.addEventListener("ended", () => playlist.videos[playing.name].next && play(playlist.videos[playing.name].next));
player.addEventListener("close", () => video.pause());
player.addEventListener("click", (event) => {
  if (event.detail > 1) event.preventDefault(); // the rest of the double click that opened it
  else if (event.target === player) player.close();
});

let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details:not([open])")];
  for (const group of unfolded) group.open = true;
});
addEventListener("afterprint", () => unfolded.forEach((group) => (group.open = false)));
