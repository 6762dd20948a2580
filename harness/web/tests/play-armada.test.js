import assert from "node:assert/strict";
import { test } from "node:test";
import { copyOf, play } from "./player.js";
import { shakedown, shots } from "./support.js";

const SPELLING = { jan: "666666666# 444444444# 8# 0", ada: "# 666# 444# 0" };

async function join(board, name) {
  await board.sees("Wi-Fi ready");
  await board.button("OK").click();
  await board.sees("What is your name?");
  await board.keys(SPELLING[name]);
  await board.sees(`${name}, you are in room 1.`);
  await board.button("Key #").click();
}

/** At the start of rows 0 to 4, where the device offers them. */
async function placeFleet(board) {
  await board.keys("#");
  await board.sees("1 of 3");
  await board.keys("*");
  await board.sees("Ship 1 of 5");
  await board.keys("## ## ## ## ##");
  await board.sees("Fleet ready");
  await board.keys("#");
}

/** Shoots at a row of cells, from the round's pop-up to the turn's menu. */
async function shoot(board, x, y, cells) {
  await board.sees("Round 1 is open.");
  await board.keys("#");
  await board.sees("1 of 3");
  await board.keys("* #");
  await board.sees("Aim 0,0");
  await board.keys("6".repeat(x) + "8".repeat(y));
  await board.sees(`Aim ${x},${y}`);
  await board.keys("#6".repeat(cells) + "*");
  await board.sees(`${10 - 2 * cells} JanBucks`);
}

test("one person plays a round of Armada on two boards, and `run` passes the recording", async (t) => {
  const folder = copyOf(".");
  const game = await play(t, folder, ["--boards", "2"]);
  const { page } = game;
  const [jan, ada] = [game.board("board1"), game.board("board2")];
  await page.getByLabel("Speed").selectOption("2× speed");
  await join(jan, "jan");
  await join(ada, "ada");
  await placeFleet(jan);
  await placeFleet(ada);

  // jan hits the Carrier twice and misses once; ada hits the Destroyer and misses.
  await shoot(jan, 3, 0, 3);
  await jan.button("Snapshot screen").click();
  await jan.keys("2#");
  await jan.text("Waiting for ada.").click();
  await shoot(ada, 1, 4, 2);
  await ada.text("6 JanBucks").hover();
  await shots(page, "play-armada");
  await ada.keys("2#");

  // Each had 10, paid 2 a shot, earned 5 a hit, and gets 5 for the new round.
  await jan.text("You have 19 JanBucks.").click();
  await ada.text("You have 16 JanBucks.").click();
  await page.getByRole("tab", { name: "Database" }).click();
  const users = page.getByRole("table", { name: "users", exact: true });
  for (const [name, money] of Object.entries({ jan: "19", ada: "16" })) {
    const cell = users.getByRole("row", { name }).getByRole("cell", { name: money, exact: true });
    await cell.waitFor();
  }
  await page.getByLabel("Next snapshot's name").fill("After round 1");
  await game.button("Snapshot database").click();
  await game.step("snapshot-db: after-round-1").waitFor();
  await shots(page, "play-database");

  await game.save("A first round");
  await game.dialog("Saved scenarios/a-first-round.yaml").waitFor();
  await shots(page, "play-saved");
  const scenario = game.read("scenarios/a-first-round.yaml");
  assert.match(scenario, /- wait-text: You have 16 JanBucks\.\n +board: board2\n/);
  assert.match(scenario, /2#"\n +- wait-text: Waiting for ada\.\n/);
  assert.doesNotMatch(scenario, /delay/);
  assert.match(game.read("scenarios/snapshots/a-first-round/after-round-1.snap"), /jan.*\b19\b/);
  assert.match(shakedown(folder, ["run"]), /1 passed/);
});
