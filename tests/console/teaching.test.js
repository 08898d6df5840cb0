import assert from "node:assert/strict";
import { test } from "node:test";
import { doubleClick, eventually, onDemo, open } from "./stage.js";

/** The demo on Teach, with the pair that is asked about and a way to wait for a pair's relations. */
async function teaching(t) {
  const stage = await onDemo(t);
  await stage.visit("teach");
  const asked = async (page = stage.page) => {
    await page.locator("article h2").waitFor();
    return page.locator("article h2 mark").allInnerTexts();
  };
  const has = ([a, b], expected) =>
    eventually(async () => {
      const { labels } = await stage.get(`labels?${new URLSearchParams({ a, b })}`);
      return labels.map((own) => own.relation).join() === expected;
    });
  const keyed = async (key) =>
    (await stage.page.locator(`[aria-keyshortcuts="${key}"]`).innerText()).slice(1).trim();
  return { ...stage, asked, has, keyed };
}

test("keys give one relation, several or none, and mean the same after a reload", async (t) => {
  const { page, visit, asked, has, keyed } = await teaching(t);
  const [one, two] = [await keyed(1), await keyed(2)];
  for (const [keys, expected] of [
    ["1", one],
    ["0", "none"],
    ["m12m", [one, two].sort().join()],
    ["naaa\n", "aaa"],
  ]) {
    const pair = await asked();
    await page.keyboard.type(keys);
    await has(pair, expected);
  }
  const all = () =>
    page.locator("article [aria-keyshortcuts]:has(kbd)").filter({ hasText: /^\d/ }).allInnerTexts();
  await page.locator("article [aria-keyshortcuts='6']").waitFor();
  const before = await all();
  await visit("teach");
  assert.deepEqual(await all(), before);
});

test("typing while a label saves loses nothing, and a double click labels once", async (t) => {
  const { page, asked, has, keyed } = await teaching(t);
  await page.route(/labels\/replace/, (route) => setTimeout(() => route.continue(), 700));
  const [one, first] = [await keyed(1), await asked()];
  await page.keyboard.press("1");
  const second = await asked();
  await page.keyboard.type("nsues us\n", { delay: 150 });
  await has(first, one);
  await has(second, "sues us");

  const third = await asked();
  await doubleClick(page, page.locator("[aria-keyshortcuts='1']"));
  await has(third, one);
  await page.keyboard.press("u");
  await has(third, "");
  assert.deepEqual(await asked(), third);
});

test("undo works after a failure, and a second tab overwrites nothing", async (t) => {
  const { page, address, asked, has, keyed, shows } = await teaching(t);
  const other = await open(t, address);
  await other.visit("teach");
  const [one, first] = [await keyed(1), await asked()];
  assert.deepEqual(await asked(other.page), first);
  await page.keyboard.press("1");
  await has(first, one);
  await other.page.keyboard.press("2");
  await other.shows(`changed elsewhere; it now has ${one}`);

  await page.route(/labels\/replace/, (route) => route.abort(), { times: 2 });
  await page.keyboard.press("2");
  await shows("was not stored");
  await page.keyboard.press("u");
  await shows(/relflow does not answer[^:]*$|^(?![^]*was not stored)/);
  await page.locator("[aria-keyshortcuts=u]").waitFor();
  await page.keyboard.press("u");
  await has(first, "");
});

test("phrases are added, labels changed, and relations renamed and merged", async (t) => {
  const { page, button, shows, get, keyed, has } = await teaching(t);
  await page.getByLabel("A wording").fill("X snapped up Y");
  await page.getByLabel("states this relation").fill("buyer");
  await button("Add the phrase").click();
  await shows("buyer: 1 phrase");

  const [one, two] = [await keyed(1), await keyed(2)];
  for (const [from, to] of [
    [one, "renamed"],
    ["buyer", "renamed"],
  ]) {
    await page.getByLabel("This relation", { exact: true }).fill(from);
    await page.getByLabel("becomes, or joins").fill(to);
    await button("Rename or merge").click();
    await eventually(async () => (await page.getByLabel("becomes, or joins").inputValue()) === "");
  }
  await shows("buyer: 1 phrase");
  await button("Merge them").click();
  await shows("renamed: 1 phrase");
  assert.equal(await keyed(1), "renamed");

  const [{ a, b }] = (await get("labels")).labels;
  await button("Change").click();
  await page.keyboard.type(`${two.toUpperCase()}\n`);
  await has([a, b], two);
});

test("a pair is labelled on its page, and its dated labels outlive an undated one", async (t) => {
  const { page, visit, button, shows, get } = await onDemo(t);
  await visit("pair?a=Google&b=Adobe");
  for (const from of ["2020-01-01", ""]) {
    await page.getByLabel("Relation, or none").fill("partner");
    await page.getByLabel("From", { exact: true }).fill(from);
    await button("Label").click();
    await shows(`Labelled Google partner Adobe${from && ` from ${from}`}.`);
  }
  await button("Remove Google partner Adobe").click();
  await shows("Removed Google partner Adobe.");
  assert.deepEqual(
    (await get("labels?a=Adobe&b=Google")).labels.map((own) => own.from),
    ["2020-01-01"],
  );
});

test("the watchlist loses only what is removed, and says whose an alias is", async (t) => {
  const { page, visit, button, shows, post, get } = await onDemo(t);
  // These come before all of the demo's names.
  const entities = [
    { name: "1A", aliases: ["1B"] },
    { name: "1B" },
    { name: "1C", aliases: ["1B"] },
  ];
  await post("watchlist", { entities });
  await visit("watchlist");
  const first = async () =>
    (await get("watchlist")).rows.slice(0, 3).map((own) => Object.keys(own.matches).sort().join());
  await button("Remove the alias 1B").click();
  await shows("Removed the alias");
  assert.deepEqual(await first(), ["1A", "1B", "1B,1C"]);
  await doubleClick(page, button("Remove"));
  await shows("Removed 1A");
  assert.equal((await first())[0], "1B");
  await button("Undo").click();
  await eventually(async () => (await first())[0] === "1A");

  await page.getByLabel("Name").fill("Initech");
  await page.getByLabel("Aliases").fill("google");
  await page.keyboard.press("Enter");
  await shows("already stands for Google");
});
