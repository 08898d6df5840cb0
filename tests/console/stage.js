/** Starts relflow and Chromium. RELFLOW names the binary, and CHROMIUM the browser. */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";

const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath.find(existsSync),
  args: ["--disable-quic", "--disable-background-networking", "--disable-component-update"],
});
after(() => browser.close());

export const DEMO = ["demo", "--serve"];

/** A folder that lasts until the test ends. */
export function folder(test) {
  const path = mkdtempSync(join(tmpdir(), "relflow-"));
  test.after(() => rmSync(path, { recursive: true, maxRetries: 5 }));
  return path;
}

/** Runs `relflow WORDS` on a new store and a free port, until the test ends. */
export async function serve(test, words = ["serve"], env = {}) {
  let stop;
  test.after(() => stop());
  const store = folder(test);
  const launch = (words, listen) => {
    const child = spawn(process.env.RELFLOW, [...words, "--listen", listen, "--store", store], {
      env: { ...process.env, RELFLOW_TOKEN: "", ...env },
      stdio: ["ignore", "ignore", "pipe"],
    });
    const ended = new Promise((resolve) => child.on("exit", resolve));
    stop = () => (child.kill("SIGKILL"), ended);
    let log = "";
    return new Promise((resolve, reject) => {
      ended.then(() => reject(new Error(log)));
      child.stderr.on("data", (text) => (log += text).match(/http:\S+(?= \.)/)?.map(resolve));
    });
  };
  const address = await launch(words, "127.0.0.1:0");
  let epoch = 0;
  const post = async (route, body) => {
    const reply = await fetch(`${address}/v1/${route}`, {
      method: "POST",
      body: JSON.stringify(body),
    });
    assert.ok(reply.ok, route);
    epoch = (await reply.json()).epoch ?? epoch;
    await get(`status?epoch=${epoch}`);
  };
  const get = async (route) => (await fetch(`${address}/v1/${route}`)).json();
  return {
    address,
    get,
    post,
    stop: () => stop(),
    restart: () => launch(["serve"], new URL(address).host),
  };
}

/** A page that fails the test on a script error, a dialog, or a request to another site. */
export async function open(test, address, options = {}) {
  const [page, faults] = [await browser.newPage(options), []];
  page.setDefaultTimeout(Number(process.env.PATIENCE ?? 60_000));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on(
    "console",
    (message) => /Policy|Trusted/.test(message.text()) && faults.push(message.text()),
  );
  page.on("request", (request) => request.url().includes(address) || faults.push(request.url()));
  test.after(() => page.close().then(() => assert.deepEqual(faults, [])));
  const visit = async (view) => {
    await page.goto("about:blank");
    await page.goto(`${address}/#/${view}`);
    await page.waitForFunction(
      () => document.querySelector("h1") && !document.querySelector("[aria-busy]"),
    );
  };
  const button = (name) => page.getByRole("button", { name, exact: true }).first();
  const shows = (text) => page.locator("main", { hasText: text }).waitFor();
  const downloaded = async () => {
    const [file] = await Promise.all([
      page.waitForEvent("download"),
      button("Download CSV").click(),
    ]);
    return readFileSync(await file.path(), "utf8");
  };
  return { page, visit, button, shows, downloaded };
}

/** The demo's server, with a page on it. */
export async function onDemo(test) {
  const server = await serve(test, DEMO);
  return { ...server, ...(await open(test, server.address)) };
}

/** Waits until `check` gives something. */
export async function eventually(check) {
  for (let tries = 0; tries < Number(process.env.PATIENCE ?? 60_000) / 100; tries++) {
    const found = await check();
    if (found) {
      return found;
    }
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  assert.fail(`it never came to pass: ${check}`);
}

/** Two clicks at one place, with time between them for the first to take effect. */
export async function doubleClick(page, control) {
  await control.scrollIntoViewIfNeeded();
  const { x, y } = await control.boundingBox();
  await page.mouse.move(x + 8, y + 8);
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await page.waitForTimeout(400);
  }
}
