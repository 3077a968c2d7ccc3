// A shape is { kind, name, points }, as in pipelines/web/shapes.py.

const CORNERS = "Click each corner, then the first again or Enter. Backspace takes one back; Esc cancels.";

export const KINDS = {
  line: { noun: "line", article: "a", stem: "line", fewest: 2, hint: "Click both ends of the line. Esc cancels." },
  zone: { noun: "zone", article: "a", stem: "zone", fewest: 3, hint: CORNERS },
  exclude: { noun: "excluded area", article: "an", stem: "area", fewest: 3, hint: CORNERS },
};

export const titleOf = ({ kind, name }) => `the ${KINDS[kind].noun} “${name}”`;

export function freeName(kind, shapes) {
  let number = 1;
  while (shapes.some(({ name }) => name === `${KINDS[kind].stem} ${number}`)) number += 1;
  return `${KINDS[kind].stem} ${number}`;
}

/** A change waits its turn, and those before it may have renamed, moved or removed its shape. */
function find({ kind, name, points }, shapes) {
  const alike = shapes.filter((shape) => shape.kind === kind);
  return alike.find((shape) => shape.name === name) ?? alike.find((shape) => `${shape.points}` === `${points}`);
}

export const changing = (shape, changes) => (shapes) => {
  const found = find(shape, shapes);
  return shapes.map((other) => (other === found ? { ...other, ...changes } : other));
};

export const removing = (shape) => (shapes) => {
  const found = find(shape, shapes);
  return shapes.filter((other) => other !== found);
};
