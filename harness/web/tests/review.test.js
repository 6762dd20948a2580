import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { before, test } from "node:test";
import { MARKUP, ROWS, SCREEN, failedProject, replaceIn } from "./failures.js";
import { open, project, serve, shakedown, shots } from "./support.js";

let original;
before(() => (original = failedProject()));

/** A copy of the project, under review. */
async function review(t, files = {}) {
  const folder = project(files);
  fs.cpSync(original, folder, { recursive: true });
  const command = await serve(t, folder, ["review", "--browser"]);
  const page = await open(t, command.url);
  const shown = () => page.locator("main[aria-busy=false]").waitFor();
  await shown();
  return { folder, command, page, shown, read: (file) => fs.readFileSync(path.join(folder, file)) };
}

test("one snapshot is rejected and the next accepted, by keyboard", async (t) => {
  const unused = "scenarios/snapshots/gone/old.png";
  const { folder, command, page, shown, read } = await review(t, { [unused]: "" });
  const [rows, pending] = [read(ROWS), read(SCREEN.replace(".png", ".new.png"))];
  assert.deepEqual(await page.locator("tr.changed :is(del, ins)").allTextContents(), ["13", "10"]);
  assert.match(await page.getByRole("region", { name: "Unused" }).textContent(), /gone\/old/);
  await shots(page, "review-rows");
  await page.keyboard.press("r");
  await page.getByText("pixel (123, 45)").waitFor();
  await shown();
  await shots(page, "review-screen");
  await page.keyboard.press("a");
  await page.getByText("The review is over").waitFor();
  await shots(page, "review-over");
  assert.equal(await command.exited, 0);
  assert.match(command.output(), /1 snapshot accepted, 1 rejected, 0 still pending/);
  assert.ok(read(ROWS).equals(rows) && read(SCREEN).equals(pending));
  assert.match(shakedown(folder, ["review"]), /no snapshot is pending/);
});

test("what a run rewrote meanwhile is shown again before all are accepted", async (t) => {
  const { folder, command, page, shown, read } = await review(t);
  replaceIn(folder, `${ROWS}.new`, '"ada"', JSON.stringify(MARKUP));
  await page.getByRole("button", { name: "Accept all" }).click();
  assert.match(await page.getByRole("alert").textContent(), /has changed since it was shown/);
  await shown();
  assert.ok((await page.locator("table").textContent()).includes(JSON.stringify(MARKUP)));
  assert.ok(!read(ROWS).includes("onerror"));
  await page.getByRole("button", { name: "Accept all" }).click();
  assert.equal(await command.exited, 0);
  assert.match(command.output(), /2 snapshots accepted/);
  assert.ok(read(ROWS).includes("onerror"));
});

test("a damaged picture is not accepted, and finishing leaves the rest pending", async (t) => {
  const damaged = "scenarios/snapshots/rows/a.new.png";
  const { command, page, shown } = await review(t, { [damaged]: "no picture" });
  await page.keyboard.press("a");
  await shown();
  assert.match(await page.getByRole("alert").textContent(), /cannot read .*a\.new\.png/);
  await page.getByRole("button", { name: "Finish" }).click();
  assert.equal(await command.exited, 0);
  assert.match(command.output(), /0 snapshots accepted, 0 rejected, 3 still pending/);
});
