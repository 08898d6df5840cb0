import assert from "node:assert/strict";
import { createServer } from "node:http";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { eventually, onDemo, open, serve } from "./stage.js";

async function site(test, answer) {
  const server = createServer((asked, reply) =>
    asked.url === "/robots.txt" ? reply.end() : answer(reply),
  );
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  test.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/feed`;
}

test("an empty store comes to its first facts by text, files and a feed", async (t) => {
  const { address, get, stop, restart } = await serve(t);
  const { page, button, shows } = await open(t, address);
  await page.goto(address);
  await page.getByLabel("Text", { exact: true }).fill("Google acquired YouTube.");
  await button("Add the text").click();
  await shows("Now choose relations");
  const lines = `{"text": "Oracle acquired Siebel Systems."}\nbroken\n`;
  await page
    .getByLabel("Or choose files")
    .setInputFiles({ name: "a.jsonl.gz", mimeType: "application/gzip", buffer: gzipSync(lines) });
  await shows("1 record could not be read");
  await page.evaluate(() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["<p>Microsoft acquired Skype."], "a.html"));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
  });
  const feed = await site(t, (reply) =>
    reply.end("<rss><item><title>Facebook acquired Instagram.</title></item></rss>"),
  );
  await page.getByLabel("Its address").fill(feed);
  await button("Follow").click();
  await shows("4 documents");
  await page.getByLabel("acquirer").check();
  await button("Look for these").click();
  await page.getByRole("link", { name: "See the 4 facts" }).click();
  await shows(/Facebook.*acquirer.*Instagram/);

  await page.getByRole("navigation").getByRole("link", { name: "Status" }).click();
  await shows(/1 record in all[^]*\d\d:\d\d.* UTC/);
  await stop();
  await restart();
  assert.deepEqual((await get("feeds")).rows, [{ url: feed }]);
});

test("a file with other columns and dates needs no command line", async (t) => {
  const { address, get } = await serve(t);
  const { page, visit, shows } = await open(t, address);
  await visit("start");
  await page.getByText("Other columns, dates or ids").click();
  await page.getByLabel("Column with the text").fill("body");
  await page.getByLabel("01/02 means").selectOption("day-first");
  const buffer = Buffer.from("body,time\nGoogle met Oracle.,01/02/2005\n");
  await page
    .getByLabel("Or choose files")
    .setInputFiles({ name: "a.csv", mimeType: "text/csv", buffer });
  await shows("1 document. ");
  assert.equal((await get("explain?a=Google&b=Oracle")).sentences[0].time, "2005-02-01");
});

test("the sample loads, and a failing feed keeps its cause", async (t) => {
  const { address } = await serve(t);
  const { page, visit, button, shows } = await open(t, address);
  await visit("start");
  await button("Load the sample").click();
  await shows(/See the \d+ facts/);
  const feed = await site(t, (reply) =>
    reply.writeHead(503, { "Retry-After": 600 }).end("Down for repairs"),
  );
  await page.getByLabel("Its address").fill(feed);
  await button("Follow").click();
  await page.getByRole("navigation").getByRole("link", { name: "Status" }).click();
  await shows(/503.*Down for repairs; the server gets no request/);
});

test("facts are filtered, sorted, shared, downloaded and decided by keyboard", async (t) => {
  const { page, visit, button, shows, downloaded, get } = await onDemo(t);
  await visit("facts");
  await page.getByLabel("Relation").selectOption("acquirer");
  await button("Filter").click();
  await page.waitForURL(/relation=acquirer/);
  await page.getByRole("link", { name: "Second" }).click();
  await page.locator("[aria-sort=ascending]").waitFor();
  const seconds = (await page.locator(".summary td:nth-child(4)").allInnerTexts()).map((name) =>
    name.toLowerCase(),
  );
  assert.deepEqual(seconds, seconds.toSorted());
  assert.equal(
    (await downloaded()).trim().split("\r\n").length - 1,
    (await get("facts?relation=acquirer")).total,
  );

  const ids = await page
    .locator(".facts tbody")
    .evaluateAll((all) => all.map((own) => own.dataset.key));
  await page.keyboard.type("jrjcj");
  const idsWith = async (verdict) =>
    (await get(`facts?verdict=${verdict}`)).rows.map((own) => own.id);
  await eventually(async () => (await idsWith("confirmed")).includes(ids[1]));
  assert.deepEqual(await idsWith("rejected"), [ids[0]]);
  await shows("holds still");
  await visit(page.url().split("#/")[1]);
  const opened = page.locator(`[data-key="${ids[2]}"] .evidence`);
  await opened.locator("mark.first").first().waitFor();
  await opened.locator("mark.second").first().waitFor();
});

test("the graph opens names and goes back in time", async (t) => {
  const { page, visit, button, post } = await onDemo(t);
  await post("labels", [{ a: "YouTube", b: "Adobe", relation: "partner" }]);
  await post("documents", [{ time: "2020-01-01", text: "YouTube works with Adobe." }]);
  await post("refit");
  await visit("graph?name=Google");
  await button("YouTube").press("Enter");
  const edge = page.getByRole("link", { name: /YouTube partner Adobe|Adobe partner YouTube/ });
  await edge.waitFor();
  await page.getByRole("slider").press("Home");
  await edge.waitFor({ state: "detached" });
  await page.waitForURL(/expand=YouTube&at=/);
});

test("a pair's page follows documents, zooms by keyboard and orders its changes", async (t) => {
  const { page, visit, button, shows, post } = await onDemo(t);
  await visit("pair?a=T-Mobile&b=Sprint&top=100");
  await post("documents", [{ time: "2026-01-01", text: "T-Mobile has painted Sprint magenta." }]);
  await shows("magenta");
  const dates = await page.locator(".finding .row > strong").allInnerTexts();
  assert.deepEqual(dates, dates.toSorted().reverse());

  const steps = page.locator(".step");
  await steps.first().press("End");
  await page.keyboard.press("Enter");
  await page.waitForURL(/since=2026-01-01/);
  await eventually(async () => (await steps.count()) === 1);
  for (let times = 0; times < 2; times++) {
    await Promise.all([page.waitForRequest(/timeline/), button("Show").click()]);
  }
});

test("a name is merged, split, retyped and ignored, and each is undone", async (t) => {
  const { address, post } = await serve(t);
  await post("watchlist", { discover: true });
  await post(
    "documents",
    ["Google sued Oracle.", "Alphabet Inc. sued Oracle."].map((text) => ({ text })),
  );
  const { page, visit, button, shows } = await open(t, address);
  await visit("name?name=Google");
  await page.getByLabel("Another name for it").fill("Alphabet Inc.");
  await button("Merge").click();
  await shows("2 mentions");
  await page.getByRole("button", { name: /^Split Alphabet/ }).click();
  await shows("1 mention ");
  await page.getByLabel("Type").selectOption("place");
  await button("Retype").click();
  await page.locator(".tag", { hasText: "place" }).waitFor();
  await button("Ignore: it is no name").click();
  await button("Undo: Google is ignored.").click();
  await shows("1 mention ");
});

test("verdicts on findings are filtered, downloaded and cleared", async (t) => {
  const { page, visit, button, shows, downloaded } = await onDemo(t);
  await visit("changes?name=Sprint&with=T-Mobile&kind=changed");
  const findings = page.locator(".finding");
  for (let left = await findings.count(); left > 0; left--) {
    await button("Dismiss").click();
    await eventually(async () => (await findings.count()) < left);
  }
  await shows("All these findings are dismissed");
  await visit("pair?a=T-Mobile&b=Sprint");
  await page.locator(".finding .tag", { hasText: "dismissed" }).first().waitFor();
  await visit("changes?verdict=dismissed");
  assert.match(await downloaded(), /"dismissed"\r\n/);
  await button("Clear").click();
  await visit("changes?name=Sprint&with=T-Mobile&kind=changed");
  assert.equal(await findings.count(), 1);
});

test("a cluster leads to its sentences, and lists no pair both ways", async (t) => {
  const { page, visit, get } = await onDemo(t);
  for (const { examples } of (await get("clusters?top=30")).rows) {
    assert.equal(new Set(examples.map((pair) => pair.toSorted().join())).size, examples.length);
  }
  await visit("clusters");
  await page.locator("article h2 a").first().click();
  await page.locator("td blockquote mark").first().waitFor();
});
