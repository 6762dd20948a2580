// Recordings that do not pass as they are first written.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { copyOf, play } from "./player.js";
import { shakedown, shots } from "./support.js";

/** Joins a Duel with the project file less these pieces, snapshots the rows, and saves. */
async function recordJoining(t, leftOut) {
  const folder = copyOf(".");
  const settings = fs.readFileSync(`${folder}/wokwi.toml`, "utf8");
  const changed = leftOut.reduce((text, piece) => text.replace(piece, ""), settings);
  fs.writeFileSync(`${folder}/wokwi.toml`, changed);
  const game = await play(t, folder);
  await game.board().sees("Wi-Fi ready");
  await game.board().keys("8#");
  await game.board().sees("Enter the magic word");
  await game.board().keys("# 66# 66# 0");
  await game.board().sees("No other");
  await game.page.keyboard.press("r");
  await game.save("Joined");
  const told = await game.dialog("Saved").textContent();
  await shots(game.page, "play-repaired");
  shakedown(folder, ["run"]);
  return { told, scenario: game.read("scenarios/joined.yaml") };
}

test("rows that hold the time are reached with the player's own timing", async (t) => {
  const { told, scenario } = await recordJoining(t, ['"duels.expires_ms",']);
  assert.match(told, /depends on timing/);
  assert.match(scenario, /- delay: [^]*- snapshot-db: rows\n/);
});

test("a table with a random column is only counted", async (t) => {
  const { told, scenario } = await recordJoining(t, ['"--seed", "1",', '"duelists.token",']);
  assert.match(told, /The rows of `?duelists`? are different in every run/);
  assert.match(scenario, /wait-sql: .*duelists.*rows: \[\[1\]\]/);
  assert.doesNotMatch(scenario, /delay/);
});
