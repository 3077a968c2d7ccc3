// The server's side of the page.

import { state } from "./state.js";

const PATIENCE = 20; // seconds

/** Carries the server's reason. */
export class Refusal extends Error {}

/** The change was made on tracks that have changed since. */
export class Stale extends Refusal {}

/** The server has stopped or hangs. It may yet have done what it was asked. */
export class Silence extends Refusal {
  message = "snaketrack review doesn’t answer.";
}

let waiting = new AbortController();

/** End every request that is under way. */
export function giveUp() {
  waiting.abort();
  waiting = new AbortController();
}

async function request(path, read, { patience = PATIENCE, ...options } = {}) {
  // The server refuses once this address, or its folder, has another run.
  const headers = { ...options.headers, ...(state.run && { "Snaketrack-Run": state.run.identity }) };
  const signal = AbortSignal.any([waiting.signal, ...(patience ? [AbortSignal.timeout(patience * 1000)] : [])]);
  try {
    const response = await fetch(`api/${path}`, { ...options, headers, signal });
    if (response.ok) return await read(response);
    throw new (response.status === 412 ? Stale : Refusal)(await response.text());
  } catch (error) {
    throw error instanceof Refusal ? error : new Silence();
  }
}

/** With a `patience` of 0 it waits for as long as the server answers other requests. */
export const get = (path, patience) => request(path, (response) => response.json(), { patience });

export function send(method, path, body = null) {
  const headers = { "Content-Type": "application/json", "Snaketrack-State": state.mark };
  return request(path, (response) => response.json(), { method, headers, body: JSON.stringify(body), patience: 0 });
}

export const getPicture = async (frame) =>
  createImageBitmap(await request(`pictures/${frame}`, (response) => response.blob()));
