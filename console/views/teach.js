/** Teaching: by labels from the keyboard, and by phrases. */

import { h } from "../dom.js";
import { completing, field, form, go } from "../forms.js";
import { heading } from "../parts.js";
import { labelList, phrasing, relationList, renaming } from "../teach/lessons.js";
import { question } from "../teach/question.js";

/** @import { View } from "../types.js" */

/** @type {View} */
export function teach(parameters, signal) {
  /** @type {string[]} */
  let names = [];
  const known = () => names;
  const aim = parameters.get("relation");
  const asking = question(aim, signal);
  const relations = relationList((all) => asking.offer((names = all)));
  const labels = labelList(known, Number(parameters.get("top")) || 100);
  const reload = () => Promise.all([relations.reload(), labels.reload()]);
  return [
    heading("Teach"),
    h(
      "div",
      { class: "desk" },
      h(
        "div",
        {},
        form(
          go("teach"),
          "Aim",
          completing(field("Ask only about this relation", "relation", aim), async () => names),
        ),
        asking.element,
        h("h2", {}, "Phrases"),
        phrasing(known, reload),
        h("h2", {}, "Rename or merge"),
        renaming(known, reload),
      ),
      h("div", { class: "card" }, h("h2", {}, "Relations"), relations),
    ),
    h("h2", {}, "Labels"),
    labels.element,
  ];
}
