/** Starts relflow and Chromium. RELFLOW names the binary, and CHROMIUM the browser. */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));

export const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath.find(existsSync),
  args: ["--disable-quic", "--disable-background-networking", "--disable-component-update"],
});

/** Runs `relflow WORDS` on a new store and a free port, until the test ends. */
export async function serve(test, words, env = {}) {
  const store = mkdtempSync(join(tmpdir(), "relflow-"));
  const child = spawn(
    process.env.RELFLOW,
    [...words, "--listen", "127.0.0.1:0", "--store", store],
    {
      env: { ...process.env, RELFLOW_TOKEN: "", ...env },
      stdio: ["ignore", "ignore", "pipe"],
    },
  );
  const ended = new Promise((resolve) => child.on("exit", resolve));
  const stop = () => (child.kill("SIGKILL"), ended);
  test.after(() => stop().then(() => rmSync(store, { recursive: true })));
  let log = "";
  const address = await new Promise((resolve, reject) => {
    ended.then(() => reject(new Error(log)));
    child.stderr.on("data", (text) => (log += text).match(/http:\S+(?= \.)/)?.map(resolve));
  });
  const post = (route, body) =>
    fetch(`${address}/v1/${route}`, { method: "POST", body: JSON.stringify(body) });
  return { address, post, stop };
}

/** A page that fails the test on a script error, a dialog, or a request to another site. */
export async function open(test, address, options = {}) {
  const [page, faults] = [await browser.newPage(options), []];
  page.setDefaultTimeout(90_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on(
    "console",
    (message) => /Policy|Trusted/.test(message.text()) && faults.push(message.text()),
  );
  page.on("request", (request) => request.url().includes(address) || faults.push(request.url()));
  test.after(() => page.close().then(() => assert.deepEqual(faults, [])));
  const visit = async (view) => {
    await page.goto(`${address}/#/${view}`);
    await page.reload();
    await page.waitForFunction(
      () => document.querySelector("h1") && !document.querySelector("[aria-busy]"),
    );
    return page.locator("main").innerText();
  };
  return { page, visit };
}
