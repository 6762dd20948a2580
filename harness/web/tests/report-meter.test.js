import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { openIn } from "./failures.js";
import { around } from "./player.js";
import { shakedown, shots } from "./support.js";

const SCENARIO = `
name: Naps
steps:
  - delay: 20s
  - hold: button
  - delay: 2s
  - release: button
  - delay: 20s
  - press: button
  - delay: 18s
`;

test("a board's current is drawn, and its charge is counted up to the cursor", async (t) => {
  const button = { id: "button", type: "wokwi-pushbutton", attrs: { bounce: "0" } };
  const folder = around("sleeper", [button], "button:1.l-4 button:2.l-GND.1");
  fs.mkdirSync(path.join(folder, "scenarios"));
  fs.writeFileSync(path.join(folder, "scenarios/naps.yaml"), SCENARIO);
  shakedown(folder, ["run", "--report", "report"]);
  const page = await openIn(t, path.join(folder, "report"), "Naps");
  await page.getByText("on average").click();
  await page.getByRole("img", { name: "The current over the run" }).waitFor();
  const times = () => page.locator(".meter td:nth-child(-n + 2)").allTextContents();
  const scrubber = page.getByRole("slider", { name: "Virtual time" });
  await scrubber.fill("40000000");
  assert.match(String(await times()), /^running,2\.\d s,light sleep,37\.\d s$/);
  await scrubber.fill("60000000");
  assert.match(String(await times()), /light sleep,39\.\d s,deep sleep,1[78]\.\d s$/);
  const summary = await page.getByText("on average").textContent();
  assert.match(summary, /^about [89]\d\d µA on average, 1[45](\.\d)? µAh$/);
  await shots(page, "report-meter");
});
