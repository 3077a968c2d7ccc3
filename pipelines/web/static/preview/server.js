// The server's side of the pages.

import { byId } from "../dom.js";

const ROOT = new URL("../../", import.meta.url);
const STATUS_PAUSE = 500;
const PATIENCE = 4000;

let session = null;

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
export const addressOf = (key, path = "") => new URL(`cameras/${encodeURIComponent(key)}/${path}`, ROOT);

/** The answer, or an error with the server's reason. */
export async function request(address, options = {}) {
  const headers = { "Snaketrack-Session": session };
  const response = await fetch(address, { ...options, headers, signal: AbortSignal.timeout(PATIENCE) }).catch(() => {
    throw new Error("Snaketrack does not answer, so the change may not have been saved.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** Call `show` with the cameras, or with null while there is no answer, for as long as the page is open. */
export async function followStatus(show) {
  for (;;) {
    const status = await request(new URL("status", ROOT))
      .then((response) => response.json())
      .catch(() => null);
    byId("offline").hidden = status !== null;
    session ??= status?.session;
    // After a restart, there may be other cameras.
    if (status && status.session !== session) return location.reload();
    show(status?.cameras ?? null);
    await pause(STATUS_PAUSE);
  }
}
