import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { createServer } from "node:https";
import { join } from "node:path";
import { test } from "node:test";
import axe from "axe-core";
import { DEMO, folder, onDemo, open, serve } from "./stage.js";

const VIEWS = {
  start: /Follow a feed[^]*All of business/,
  "facts?name=Google": /YouTube/,
  "graph?name=Microsoft": /As of now/,
  "name?name=Google": /Retype[^]*Latest facts[^]*YouTube/,
  "changes?kind=changed": /Before[^]*After/,
  "briefing?since=2000-01-01": /Began/,
  "pair?a=T-Mobile&b=Sprint": /As a table[^]*Before[^]*Pairs like it/,
  "search?name=Google": /YouTube/,
  "search?by=like&a=Google&b=YouTube&a=Adobe&b=Macromedia": /Download CSV/,
  "search?by=analogy&a=Google&b=YouTube&c=Microsoft": /Microsoft : /,
  "search?words=agreed+to+buy": /Download CSV/,
  "search?by=path&a=Google&b=YouTube": /1 step/,
  "documents?source=demo": /Remove this source/,
  relations: /Settings of acquirer[^]*Adopt/,
  clusters: /Pairs/,
  teach: /How does the first[^]*precision shows/,
  watchlist: /Albert Einstein/,
  status: /Last refit/,
};

test("every view fits a phone in the dark and a desk in the light, and passes axe", async (t) => {
  const { address } = await serve(t, DEMO);
  const faults = [];
  for (const [width, colorScheme] of [
    [400, "dark"],
    [1280, "light"],
  ]) {
    const { page, visit, shows } = await open(t, address, {
      viewport: { width, height: 800 },
      colorScheme,
    });
    for (const [view, expected] of Object.entries(VIEWS)) {
      await visit(view);
      await shows(expected);
      assert.equal(await page.getByRole("alert").count(), 0, view);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, view);
      assert.doesNotMatch(await page.locator("main").innerText(), /relflow \w+|--\w/, view);
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() =>
        globalThis.axe.run({ preload: false, resultTypes: ["violations"] }),
      );
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      faults.push(...serious.map(({ id, nodes }) => `${view} at ${width}: ${id} ${nodes[0].html}`));
    }
  }
  assert.deepEqual(faults, []);
});

test("an empty store says what to do; hostile text arrives live and stays text", async (t) => {
  const { address, post } = await serve(t);
  const { page, visit, shows, downloaded } = await open(t, address);
  for (const view of [
    "facts",
    "graph",
    "briefing",
    "search",
    "clusters",
    "teach",
    "watchlist",
    "status",
    "name?name=X",
    "pair?a=X&b=Y",
    "nowhere",
    "changes",
  ]) {
    await visit(view);
    await page.locator(".empty").first().waitFor();
  }
  const [a, b, markup] = ["=Evil(1)", "<svg onload=alert(1)>", "<img src=x onerror=alert(1)>"];
  const version = (time, verb, url) => ({
    id: "page",
    time,
    a,
    b,
    url,
    text: `${a} ${verb} ${b} ${markup}`,
  });
  await post("documents", [
    version("2005-01-01", "competes with", "javascript:alert(1)"),
    version("2021-01-01", "owns", "https://example.org/a"),
  ]);
  const finding = page.locator(".finding", { hasText: "competes" }).first();
  assert.ok((await finding.innerText()).includes(markup));
  assert.equal(
    await finding.locator("cite a").first().getAttribute("href"),
    "https://example.org/a",
  );

  await post("labels", [{ a, b, relation: markup }]);
  await post("refit");
  for (const view of [
    "graph",
    "briefing",
    `name?name=${encodeURIComponent(b)}`,
    "teach",
    "facts",
  ]) {
    await visit(view);
    await shows(markup);
    assert.equal(
      await page.locator("main img, main [onload], a[href^='javascript']").count(),
      0,
      view,
    );
  }
  assert.match(await downloaded(), /\r\n"'=Evil\(1\)",/);
  assert.match((await fetch(address)).headers.get("content-security-policy"), /default-src 'none'/);
});

test("Back returns to the place in a list, and a misspelt name leads to the right one", async (t) => {
  const { page, visit, shows } = await onDemo(t);
  await visit("facts");
  const link = page.locator(".summary").nth(30).getByRole("link").first();
  await link.focus();
  const top = await page.evaluate(() => scrollY);
  await page.keyboard.press("Enter");
  await shows("Latest facts");
  await page.goBack();
  await link.and(page.locator(":focus")).waitFor();
  assert.ok(top > 0 && (await page.evaluate(() => scrollY)) === top);

  await visit("pair?a=Gogle&b=YouTube");
  await page.getByRole("link", { name: "Google", exact: true }).first().click();
  await shows("X is Google");
});

test("views recover when the server is back, and old messages go", async (t) => {
  const { page, visit, button, shows, stop, restart } = await onDemo(t);
  await visit("status");
  await stop();
  await button("Refit now").click();
  await page.locator(".failure").waitFor();
  await page.locator("#outage").waitFor();
  await restart();
  await page.locator(".failure").waitFor({ state: "detached" });

  for (const [view, expected] of [
    ["Teach", "How does the first"],
    ["Facts", "Documents"],
  ]) {
    await stop();
    await page.locator("header").getByRole("link", { name: view }).click();
    await button("Try again").waitFor();
    await restart();
    await shows(expected);
    await page.getByRole("alert").first().waitFor({ state: "hidden" });
  }
});

test("behind a TLS proxy, the token is asked for and then writes", async (t) => {
  const { address } = await serve(t, DEMO, { RELFLOW_TOKEN: "secret" });
  const keys = folder(t);
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(keys, name));
  execFileSync(
    "openssl",
    [
      ..."req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost".split(" "),
      "-keyout",
      key,
      "-out",
      cert,
    ],
    { stdio: "ignore" },
  );
  const proxy = createServer(
    { key: readFileSync(key), cert: readFileSync(cert) },
    (asked, answer) => {
      const { method, headers } = asked;
      const passed = request(address + asked.url, { method, headers }, (reply) =>
        reply.pipe(answer.writeHead(reply.statusCode, reply.headers)),
      );
      asked.pipe(passed.on("error", () => answer.destroy()));
    },
  );
  await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve));
  t.after(() => proxy.close().closeAllConnections());
  const secure = `https://localhost:${proxy.address().port}`;
  const { page, shows, visit, button } = await open(t, secure, { ignoreHTTPSErrors: true });
  await page.goto(secure);
  for (const [token, expected] of [
    ["wrong", "was refused"],
    ["secret", "GitHub"],
  ]) {
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
    await shows(expected);
  }
  await visit("watchlist");
  await button("Discover other names").click();
  await button("Stop discovering").waitFor();

  await visit("start");
  await page.getByLabel("Its address").fill(`${address}/feed`);
  await button("Follow").click();
  await shows("private address");
});
