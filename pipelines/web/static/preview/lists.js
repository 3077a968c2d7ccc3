// Lists that change only where their contents do, so that text in them can be selected.

import { html } from "../dom.js";

/** `entries` are [key, function that makes the row]. Rows that stay must keep their order. */
export function showRows(list, entries) {
  const wanted = new Map(entries);
  for (const row of [...list.children]) if (!wanted.has(row.dataset.key)) row.remove();
  [...wanted].forEach(([key, make], place) => {
    if (list.children[place]?.dataset.key === key) return;
    const row = make();
    row.dataset.key = key;
    list.insertBefore(row, list.children[place] ?? null);
  });
  while (list.children.length > wanted.size) list.lastChild.remove();
}

export function showTexts(list, texts) {
  const entries = texts.map((text) => [text, () => html("li", {}, text)]);
  showRows(list, entries);
}

export function setText(element, text) {
  if (element.textContent !== `${text}`) element.textContent = text;
}
