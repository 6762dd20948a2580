import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { inRepository, open, project } from "./support.js";

const shared = (name) => fs.readFileSync(inRepository(`harness/web/shared/${name}`), "utf8");

/** A page that runs `script` with the helpers in scope. */
function pageWith(t, script) {
  const html = `<!doctype html><style>${shared("base.css")}</style><body>
    <script type="module">${shared("dom.js")}\n${script}</script>`;
  return open(t, pathToFileURL(`${project({ "index.html": html })}/index.html`).href);
}

test("markup in a child or an attribute stays text", async (t) => {
  const text = '"><b>bold</b>';
  const quoted = JSON.stringify(text);
  const page = await pageWith(t, `fill(document.body, el("p", { title: ${quoted} }, ${quoted}))`);
  assert.equal(await page.getByTitle(text).textContent(), text);
  assert.equal(await page.locator("b").count(), 0);
});

test("arrow keys move through tabs, and around their end", async (t) => {
  const page = await pageWith(
    t,
    `const choices = ["a", "b", "c"].map((id) => ({ id, title: id }));
     fill(document.body, tabs("letters", choices, (id) => (document.title = id)).element);`,
  );
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowLeft");
  assert.equal(await page.title(), "c");
  assert.equal(await page.getByRole("tab", { selected: true }).textContent(), "c");
});

test("the theme follows the system until its button is pressed", async (t) => {
  const page = await pageWith(t, "fill(document.body, themeButton())");
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await page.getByRole("button").click();
  assert.equal(await background(), light);
});
