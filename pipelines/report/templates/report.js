// Links into the video work without this script. With it, they play on the page.
const player = document.getElementById("player");
const video = player.querySelector("video");
const missing = player.querySelector("p");

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const address = link.getAttribute("href");
  player.querySelector("h3").textContent = (link.innerText ?? link.textContent).trim().replace(/\n+/g, " · ");
  missing.querySelector("b").textContent = decodeURIComponent(address.split("#")[0]);
  [video.hidden, missing.hidden] = [false, true];
  video.src = address;
  video.autoplay = true;
  player.showModal();
});

video.addEventListener("error", () => ([video.hidden, missing.hidden] = [true, false]));
player.addEventListener("close", () => video.pause());
player.addEventListener("click", (event) => event.target === player && player.close());
