// The server's side of the page.

import { state } from "./state.js";

/** Carries the server's reason. */
export class Refusal extends Error {}

async function request(path, options = {}) {
  // The server refuses once this address, or its folder, has another run.
  const headers = { ...options.headers, ...(state.run && { "Snaketrack-Run": state.run.identity }) };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => {
    throw new Refusal("snaketrack review has stopped. Every change up to now is saved.");
  });
  if (!response.ok) throw new Refusal(await response.text());
  return response;
}

export const get = async (path) => (await request(path)).json();

export async function send(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method, headers, body: JSON.stringify(body) })).json();
}

export const getPicture = async (frame) =>
  createImageBitmap(await (await request(`pictures/${frame}`)).blob());
