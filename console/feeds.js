/** The feeds that were added here, each with its controls. */

import { rows, write } from "./api.js";
import { h } from "./dom.js";
import { announce } from "./notice.js";
import { action, section } from "./parts.js";

/** @returns {import("./parts.js").Section} */
export function feedList() {
  /** @param {{url: string}} feed @returns {HTMLElement} */
  const item = ({ url }) => {
    const check = () =>
      write("POST", "feeds/check", { url }).then(() => announce(`Checking ${url}`));
    const stop = () => write("DELETE", "feeds", { url }).then(list.reload);
    return h(
      "li",
      {},
      url,
      " ",
      action("Check now", check, `Check now: ${url}`),
      " ",
      action("Stop", stop, `Stop following ${url}`),
    );
  };
  const list = section(
    () => /** @type {Promise<{url: string}[]>} */ (rows("feeds")),
    (feeds) => h("ul", { class: "plain" }, feeds.map(item)),
  );
  return list;
}
