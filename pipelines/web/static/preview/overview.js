// Every camera at once.

import { byId } from "../dom.js";
import { Card } from "./card.js";
import { showNews } from "./news.js";
import { followStatus } from "./server.js";

const cards = [];

followStatus((cameras) => {
  if (cameras && !cards.length) {
    cards.push(...cameras.map((camera) => new Card(camera)));
    byId("cameras").append(...cards.map((card) => card.element));
  }
  cards.forEach((card, number) => card.show(cameras?.[number] ?? null));
  if (cameras) showNews(cameras);
});
