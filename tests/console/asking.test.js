import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, onDemo, open, serve } from "./stage.js";

const keysOf = (page) =>
  page.locator("tbody").evaluateAll((all) => all.map((own) => own.dataset.key));

test("a sentence leads to its document, which is removed only after a question", async (t) => {
  const { page, visit, button, shows, post, get } = await onDemo(t);
  await post("documents", [
    { id: "q", source: "Wire", text: "😀 Quibbling, Google acquired Adobe." },
  ]);
  await visit("search");
  await page.getByLabel("Words").fill("quibble");
  await button("Search").click();
  await page.getByRole("link", { name: "document", exact: true }).click();
  await shows(/Its facts[^]*acquirer/);
  assert.deepEqual(await page.locator(".prose mark").allInnerTexts(), ["Google", "Adobe"]);
  await button("Remove").click();
  assert.equal((await get("documents?source=Wire")).total, 1);
  await button("Erase").click();
  await page.waitForURL(/documents$/);
  assert.equal((await get("documents?source=Wire")).total, 0);
});

test("verdicts outlast a reload, and Next skips no row after them", async (t) => {
  const { page, visit, button, get, downloaded } = await onDemo(t);
  await visit("facts");
  const total = (await get("facts?top=1")).total;
  await button("Filter").click();
  assert.doesNotMatch(page.url(), /min_confidence/);

  await visit("facts?sort=a");
  const all = (await get("facts?sort=a&sentences=0")).rows.map((own) => own.id);
  assert.equal(all.length, total);
  await page.locator("tbody td[data-title=Documents]").first().click();
  await page.keyboard.type("rjrjr");
  await page.getByRole("link", { name: "Next" }).first().click();
  await page.waitForURL(/skip=47/);
  await eventually(async () => (await keysOf(page)).includes(all[50]));

  await visit("facts?sort=a&skip=10");
  const confirmed = (await keysOf(page)).slice(0, 8);
  await page.keyboard.type("jcjcjcjcjcjcjcjc");
  await page.reload();
  await eventually(async () => {
    const stored = (await get("facts?verdict=confirmed")).rows.map((own) => own.id);
    return confirmed.every((id) => stored.includes(id));
  });

  await visit("facts?role=nothing");
  assert.match(await downloaded(), /^\ufeff"a","relation".*"history"\r\n$/);
});

test("a suggested relation is adopted with one click, set and removed", async (t) => {
  const { page, visit, button, shows, get } = await onDemo(t);
  await visit("relations");
  const name = await page.getByLabel("Call it").first().inputValue();
  const report = async () => (await get("relations")).rows.find((own) => own.relation === name);
  await button("Adopt").click();
  await eventually(async () => (await report())?.facts > 0);
  await page.getByText(`Settings of ${name}`).click();
  const card = page.locator(`[data-key="${name}"]`);
  await card.getByLabel("What ends an older fact").selectOption("b");
  await card.getByLabel("Its key on Teach").selectOption("9");
  await card.getByRole("button", { name: "Save" }).click();
  await eventually(async () => (await report()).one_at_a_time === "b");
  await visit(`teach?relation=${name}`);
  await shows(`9${name}`);
  await visit("relations");
  await button(`Remove ${name}`).click();
  await button("Undo").click();
  await eventually(report);
});

test("the graph keeps its date, and says when it is empty", async (t) => {
  const { page, visit, shows } = await onDemo(t);
  await visit("graph?name=Google&at=1900-01-01");
  await shows("No fact has this name as of 1900-01-01");
  await visit("graph?name=Google&at=2010-01-01");
  await page.locator(".edge").first().press("Enter");
  await page.waitForURL(/pair\?.*at=2010-01-01/);
});

test("the sample, a starter and discovery can each be taken back", async (t) => {
  const { address, get } = await serve(t);
  const { page, visit, button } = await open(t, address);
  await visit("start");
  await page.getByLabel("Text", { exact: true }).fill("A draft.");
  await button("Load the sample").click();
  await button("Remove the sample").click();
  await button("Erase").click();
  await button("Load the sample").waitFor();
  const { documents, labels, watched } = await get("status");
  assert.deepEqual([documents, labels, watched], [0, 0, 0]);

  await visit("start");
  assert.equal(await page.getByLabel("Text", { exact: true }).inputValue(), "A draft.");
  await button("Add the text").click();
  await eventually(async () => (await get("status")).discover);
  await page.getByLabel("Find the names").uncheck();
  await page.getByLabel("acquirer").uncheck();
  await button("Look for these").click();
  await eventually(async () => {
    const { discover, starters } = await get("status");
    return !discover && starters === 1;
  });
});

test("on Teach, a key acts only on a question that is in view", async (t) => {
  const { page, visit, get } = await onDemo(t);
  await visit("teach");
  await page.locator("article h2").waitFor();
  const before = (await get("labels")).labels.length;
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  await page.keyboard.press("0");
  await page.keyboard.type("nown\n0");
  await eventually(async () => (await get("labels")).labels.length === before + 2);
  const relations = (await get("relations")).rows.map((own) => own.relation);
  assert.ok(relations.includes("own") && !relations.includes("0"));
  await page.getByLabel("Find a name or a relation").fill(" own ");
  await eventually(async () => (await page.locator("tbody tr").count()) < 10);
});
