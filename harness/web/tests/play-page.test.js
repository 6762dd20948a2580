import assert from "node:assert/strict";
import http from "node:http";
import { test } from "node:test";
import { around, copyOf, play } from "./player.js";
import { serve, shakedown, shots } from "./support.js";

const MARKUP = '<img src=x onerror="alert(1)"> ${x} #';

test("the keyboard alone presses, expects, pauses and saves", async (t) => {
  const game = await play(t, copyOf("examples/tally"));
  const { keyboard } = game.page;
  const tabTo = async (target) => {
    for (let left = 40; !(await target.evaluate((it) => it === document.activeElement)); left--) {
      assert.ok(left > 0, "Tab never leads there");
      await keyboard.press("Tab");
    }
  };
  await game.board().sees("Count: 0");
  await tabTo(game.board().button("button"));
  await keyboard.press("Space");
  await game.board().sees("Count: 1");
  await keyboard.press("Escape");
  await tabTo(game.board().text("Count: 1"));
  await keyboard.press("Enter");
  await keyboard.press("s");
  await game.step("snapshot-screen: count-1").waitFor();
  await keyboard.press("?");
  await game.dialog("Keys").waitFor();
  await shots(game.page, "play-keys");
  await keyboard.press("Escape");
  await keyboard.press("p");
  await game.button("Resume").waitFor();
  await tabTo(game.page.getByLabel("Scenario's name"));
  await keyboard.type("spam\n");
  await game.dialog("Saved scenarios/spam.yaml").waitFor();
  await game.page.keyboard.press("Enter");
  await game.page.setViewportSize({ width: 420, height: 800 });
  assert.equal(await game.page.evaluate(() => document.documentElement.scrollWidth), 420);
  await shots(game.page, "play-narrow");
});

test("a pause holds time and presses back, a beep is heard, and starting over forgets", async (t) => {
  const game = await play(t, copyOf("examples/tally"));
  const { page } = game;
  await page.evaluate(() => {
    const { setValueAtTime } = AudioParam.prototype;
    AudioParam.prototype.setValueAtTime = function (value, time) {
      if (value > 1) document.body.dataset.hertz = value;
      return setValueAtTime.call(this, value, time);
    };
  });
  await game.board().sees("Count: 0");
  await game.button("Pause").click();
  await game.button("Resume").waitFor();
  const paused = await game.now();
  await game.board().keys("11");
  await page.getByText("Paused, with 3 inputs waiting").waitFor();
  assert.equal(await game.now(), paused);
  await page.getByLabel("Speed").selectOption("Top speed");
  await game.button("Resume").click();
  await game.board().sees("Count: 2");
  await page.getByText("× real time").waitFor();
  assert.ok(Math.abs((await page.locator("body").getAttribute("data-hertz")) - 880) < 5);

  await game.button("Start over").click();
  await game.dialog("Start over?").getByRole("button", { name: "Start over" }).click();
  await game.board().sees("Count: 0");
  assert.equal(await game.step("press").count(), 0);
});

test("the handheld notices that its Wi-Fi is dropped, and finds it again", async (t) => {
  const game = await play(t, copyOf("."));
  const board = game.board();
  await game.page.getByLabel("Speed").selectOption("Top speed");
  await board.sees("Wi-Fi ready");
  await shots(game.page, "play-handheld");
  await board.button("Drop Wi-Fi").click();
  await board.text("Wi-Fi ready").waitFor({ state: "detached" });
  await board.button("Restore Wi-Fi").click();
  await board.sees("Wi-Fi ready");
  await game.step("wifi: restore").waitFor();
});

test("markup in names and on the console stays text, on the page and in the scenario", async (t) => {
  const button = { type: "wokwi-pushbutton", id: "b", attrs: { label: MARKUP, color: "url(/x)" } };
  const folder = around("faults", [button]);
  const game = await play(t, folder, ["--boards", "a<b>c"]);
  await game.board("a<b>c").button(MARKUP).waitFor();
  await game.line("faults: ready").waitFor();
  await game.type("<img> ${x} #");
  await game.line("no such fault: <img> ${x} #").click();
  await game.save(`../${MARKUP}`);
  await game.dialog("Saved scenarios/img-src-x-onerror-alert-1-x.yaml").waitFor();
  assert.equal(await game.page.locator("img").count(), 0);
  assert.ok(shakedown(folder, ["run"]).includes("<img src=x"));
});

test("the page and its socket refuse other hosts and origins", async (t) => {
  const { url } = await serve(t, around("tally"), ["play"]);
  assert.equal(new URL(url).hostname, "127.0.0.1");
  const status = (path, headers) =>
    new Promise((resolve, reject) => {
      const answered = (reply) => (resolve(reply.statusCode), reply.socket.destroy());
      const request = http.get(url + path, { headers }, answered);
      request.on("upgrade", answered).on("error", reject);
    });
  const socket = { connection: "upgrade", upgrade: "websocket", "sec-websocket-key": "a" };
  assert.equal(await status("", {}), 200);
  assert.equal(await status("", { host: `other.test:${new URL(url).port}` }), 403);
  assert.equal(await status("socket", { ...socket, origin: new URL(url).origin }), 101);
  assert.equal(await status("socket", { ...socket, origin: "http://other.test" }), 403);
  assert.equal(await status("socket", { ...socket, origin: "http://127.0.0.1:1" }), 403);
  assert.equal(await status("wokwi.toml", {}), 404);
});
