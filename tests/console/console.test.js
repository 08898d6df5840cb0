import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { browser, open, serve } from "./stage.js";

after(() => browser.close());

const DEMO = ["demo", "--serve"];

test("every view shows the demo, on a phone in the dark and on a desk in the light", async (t) => {
  const { address } = await serve(t, DEMO);
  const views = {
    "changes?kind=changed": /Before[^]*After/,
    "pair?a=T-Mobile&b=Sprint": /As a table[^]*Pairs like it[^]*Before/,
    "search?name=Google": /YouTube/,
    "search?by=like&a=Google&b=YouTube&a=Adobe&b=Macromedia": /Download CSV/,
    "search?by=analogy&a=Google&b=YouTube&c=Microsoft": /Microsoft : /,
    relations: /Also said as/,
    teach: /cross-validated accuracy/,
    watchlist: /Albert Einstein/,
    status: /Last refit/,
  };
  const backgrounds = new Set();
  for (const [width, colorScheme] of [
    [360, "dark"],
    [1280, "light"],
  ]) {
    const { page, visit } = await open(t, address, {
      viewport: { width, height: 800 },
      colorScheme,
    });
    for (const [view, expected] of Object.entries(views)) {
      await visit(view);
      await page.locator("main", { hasText: expected }).waitFor();
      assert.equal(await page.getByRole("alert").count(), 0, view);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, view);
    }
    backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
  }
  assert.equal(backgrounds.size, 2);
});

test("an analyst searches, narrows a pair to a period and dismisses a finding", async (t) => {
  const { page, visit } = await open(t, (await serve(t, DEMO)).address);
  await visit("search");
  await page.getByLabel("Name").pressSequentially("t-m");
  await page.locator("option[value='T-Mobile']").waitFor({ state: "attached" });
  await page.getByLabel("Name").fill("T-Mobile");
  await page.keyboard.press("Enter");
  await page
    .getByRole("link", { name: /Sprint/ })
    .first()
    .press("Enter");
  await page.locator(".chart .point.changed").first().waitFor({ state: "attached" });
  await page.getByLabel("As of").fill("2016-01-01");
  await page.getByRole("button", { name: "Show", exact: true }).press("Enter");
  await page.waitForURL(/at=2016-01-01/);
  await page.getByRole("link", { name: "All dates" }).waitFor();
  await page.locator(".columns mark").first().waitFor();
  assert.ok(
    (await page.locator(".columns cite").allInnerTexts()).every((date) => date < "2016-01-02"),
  );

  await visit("changes?name=Sprint&kind=changed");
  const before = await page.locator(".finding").count();
  await page.getByRole("button", { name: "Dismiss" }).first().press("Enter");
  await page.getByRole("status").getByText("dismissed").waitFor();
  await visit("changes?name=Sprint&kind=changed");
  assert.equal(await page.locator(".finding").count(), before - 1);
});

test("pairs are labelled and undone from the keyboard, and the watchlist is edited", async (t) => {
  const { page, visit } = await open(t, (await serve(t, DEMO)).address);
  await visit("teach");
  const [first, rows] = [await page.locator("article h2").innerText(), page.locator("tbody tr")];
  const labels = await rows.count();
  await page.keyboard.press("1");
  await page.getByText(`on ${labels + 1} labelled pairs`).waitFor();
  await page.getByRole("button", { name: /Undo/ }).waitFor();
  await page.keyboard.press("u");
  await page.locator("article h2", { hasText: first }).waitFor();
  await rows.nth(labels).waitFor({ state: "detached" });
  await page.keyboard.press("n");
  await page.keyboard.type("sues\n");
  const own = rows.filter({ hasText: first });
  await own.getByText("sues").waitFor();
  await page.locator("article h2").filter({ hasNotText: first }).waitFor();
  await page.keyboard.press("n");
  await page.keyboard.type("Sues\n");
  await rows.getByText("sues", { exact: true }).nth(1).waitFor();
  await own.getByRole("button", { name: "Remove" }).click();
  await own.waitFor({ state: "detached" });
  await page.getByRole("button", { name: "Put it back" }).press("Enter");
  await own.getByText("sues").waitFor();

  await visit("watchlist");
  await page.getByLabel("Name").fill("Initech");
  await page.getByLabel("Aliases").fill("Initrode|INIT");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Remove the alias Initrode" }).click();
  await page.getByText("Initrode").waitFor({ state: "detached" });
  await rows
    .filter({ hasText: "Initech" })
    .getByRole("button", { name: "Remove", exact: true })
    .click();
  await rows.filter({ hasText: "Initech" }).waitFor({ state: "detached" });
  await page.getByRole("button", { name: "Undo" }).press("Enter");
  await rows.filter({ hasText: "Initech" }).getByText("INIT 0").waitFor();
});

test("an empty store says what to do; hostile text arrives live and stays text", async (t) => {
  const { address, post, stop } = await serve(t, ["serve"]);
  const { page, visit } = await open(t, address);
  for (const view of [
    "search",
    "relations",
    "teach",
    "watchlist",
    "status",
    "pair?a=X&b=Y",
    "nowhere",
    "changes",
  ]) {
    await visit(view);
    assert.ok(await page.locator(".empty").first().isVisible(), view);
  }

  const [a, b, markup] = ["=Evil(1)", "Globex", "<img src=x onerror=alert(1)>"];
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
    { a: "Acme", b: "Hooli", text: `Acme owns Hooli ${markup}` },
  ]);
  const finding = page.locator(".finding", { hasText: "competes" }).first();
  assert.ok((await finding.innerText()).includes(markup));
  assert.equal(await page.locator("main img, a[href^='javascript']").count(), 0);
  assert.equal(await finding.locator("cite a").getAttribute("href"), "https://example.org/a");
  assert.match((await fetch(address)).headers.get("content-security-policy"), /default-src 'none'/);

  await visit("search?by=like&a=Acme&b=Hooli");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByText("Download CSV").click(),
  ]);
  assert.match(readFileSync(await download.path(), "utf8"), /\r\n"'=Evil\(1\)","Globex",/);

  await stop();
  await page.getByRole("link", { name: "Relations" }).click();
  await page.getByRole("button", { name: "Try again" }).waitFor();
});

test("a server with a token asks for it", async (t) => {
  const { address } = await serve(t, DEMO, { RELFLOW_TOKEN: "secret" });
  const { page } = await open(t, address);
  await page.goto(address);
  await page.getByLabel("Token").fill("secret");
  await page.keyboard.press("Enter");
  await page.locator(".finding").first().waitFor();
});
