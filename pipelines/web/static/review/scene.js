// The shape editor's place in this page.

import { Editor } from "../editor/editor.js";
import { changePart, inTurn } from "./changes.js";
import { byId, say } from "./dom.js";
import { state, update, watch } from "./state.js";

export const editor = new Editor({
  stage: byId("stage"),
  shapes: byId("shapes"),
  handles: byId("handles"),
  list: byId("shape-list"),
  size: () => state.run.size,
  save: (text, change) => inTurn(() => changePart("shapes", text, change)),
  onTool(tool, hint) {
    update({ tool });
    say(hint, "muted");
  },
});

watch(["shapes"], () => editor.show(state.shapes));
