// The shapes' names. Rows are kept and filled in again, so that a save never takes the focus from one.

import { html } from "../dom.js";
import { changing, removing, titleOf } from "./shapes.js";

function newRow() {
  const name = html("input", { ariaLabel: "Name", autocomplete: "off" });
  name.oninput = () => name.classList.add("typing");
  name.onblur = () => name.classList.remove("typing");
  return html("li", {}, html("span"), name, html("button", {}, "×"));
}

function fillRow(row, shape, save) {
  const [kind, name, remove] = row.children;
  Object.assign(kind, { className: shape.kind, textContent: shape.kind });
  if (!name.classList.contains("typing") && name.value !== shape.name) name.value = shape.name;
  name.onchange = () => {
    name.classList.remove("typing");
    save(`Rename ${titleOf(shape)}`, changing(shape, { name: name.value.trim() }));
  };
  remove.ariaLabel = `Remove ${titleOf(shape)}`;
  // The second click of a double click would land on the next shape's button.
  remove.onclick = ({ detail }) => detail < 2 && save(remove.ariaLabel, removing(shape));
}

export function showList(list, shapes, save) {
  while (list.children.length > shapes.length) list.lastChild.remove();
  while (list.children.length < shapes.length) list.append(newRow());
  shapes.forEach((shape, place) => fillRow(list.children[place], shape, save));
}
