import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { MARKUP, openIn } from "./failures.js";
import { inRepository, project, shakedown, shots } from "./support.js";

test("messages are listed and filtered, and stay text", async (t) => {
  const steps = [
    { "mqtt-publish": { topic: "lamp/set", json: { level: 40 }, qos: 1, retain: true } },
    { delay: "1s" },
    { "mqtt-publish": { topic: "<b>", payload: MARKUP } },
  ];
  const folder = project({
    "wokwi.toml": `wokwi = { version = 1, firmware = ${JSON.stringify(inRepository("build/echo.elf"))} }
      shakedown.services.broker.builtin = "mqtt"`,
    "diagram.json": JSON.stringify({ parts: [{ type: "board-esp32-c3-devkitm-1", id: "esp" }] }),
    "scenarios/orders.yaml": JSON.stringify({ name: "Orders", steps }),
  });
  shakedown(folder, ["run", "--report", "report"]);
  const page = await openIn(t, path.join(folder, "report"), "Orders");
  await page.getByRole("tab", { name: "Messages" }).click();
  const rows = page.locator(".log .line");
  assert.match(await rows.first().textContent(), /from steplamp\/set {"level":40}retainedQoS 1/);
  assert.equal(await page.locator(".lane i.message").count(), 2);
  await shots(page, "report-messages");
  await page.getByRole("searchbox", { name: "Filter" }).fill("<b>");
  assert.deepEqual(await rows.locator("section").allTextContents(), [MARKUP]);
});

test("Bluetooth packets are listed in the clear, without a password, and stay text", async (t) => {
  const write = (value) => ({ "ble-write": { characteristic: "2a9d", ...value } });
  const characteristics = { "181d/2a9d": { properties: "write" } };
  const steps = [
    { "ble-advertise": { name: "Scale", characteristics, as: "scale" } },
    { "ble-connect": { name: "Scale", as: "second" } },
    ...[{ text: MARKUP }, { password: "hunter-two" }].map((it) => write({ ...it, as: "second" })),
    { "ble-connect": "Acme setup" },
    { "ble-pair": {} },
    { bluetooth: { miss: 1 } },
    { "ble-read": "2a00" },
  ];
  const folder = project({
    "wokwi.toml": `wokwi = { version = 1, firmware = ${JSON.stringify(inRepository("build/provision.elf"))} }`,
    "diagram.json": JSON.stringify({ parts: [{ type: "board-esp32-c3-devkitm-1", id: "esp" }] }),
    "scenarios/setup.yaml": JSON.stringify({ name: "Setup", steps }),
  });
  shakedown(folder, ["run", "--report", "report"]);
  const page = await openIn(t, path.join(folder, "report"), "Setup");
  await page.getByRole("tab", { name: "Bluetooth" }).click();
  const rows = page.locator(".log .line");
  assert.match(await rows.last().textContent(), /from boardRead Response Acme setupATT/);
  assert.equal(await rows.locator(".badge.bad").count(), 1);
  await shots(page, "report-bluetooth");
  await page.getByRole("searchbox", { name: "Filter" }).fill("Write Request");
  const writes = [MARKUP, "[redacted]"].map((it) => `Write Request, handle 8 ${it}`);
  assert.deepEqual(await rows.locator("code").allTextContents(), writes);
});
