import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { around, copyOf, play } from "./player.js";
import { shakedown, shots } from "./support.js";

const COUNT = `name: Counting
steps:
  - wait-text: "Count: 0"
  # Two at once.
  - press: button x2
  - name: more
    press: button x5
  - wait-text: "Count: 7"
`;

test("presses, texts, an LED and a snapshot become a scenario that passes, and can fail", async (t) => {
  const folder = copyOf("examples/tally");
  const game = await play(t, folder);
  const board = game.board();
  await board.sees("Count: 0");
  for (const count of [1, 2, 3]) {
    await board.button("button").click();
    await board.sees(`Count: ${count}`);
  }
  await board.text("Count: 3").click();
  await board.button("Expect led on").click();
  await board.button("Snapshot screen").click();
  await game.step("snapshot-screen: count-3").waitFor();
  await game.line("Count: 2").click();
  await game.button('Remove wait-serial: "Count: 2"').click();
  await board.button("Cut power").click();
  await board.button("Expect led off").waitFor();
  await board.button("Restore power").click();
  await board.sees("Count: 0");
  await shots(game.page, "play-tally");

  await game.save("Three");
  await game.dialog("Saved scenarios/three.yaml").waitFor();
  const scenario = game.read("scenarios/three.yaml");
  // A slow machine makes long presses of some clicks.
  assert.equal(
    scenario.replace(/press: .*/, "press: button x3"),
    `name: Three
version: 1
steps:
  - wait-text: "Count: 0"
  - press: button x3
  - wait-text: "Count: 3"
  - expect-led: { part: led, on: true }
    timeout: 10s
  - snapshot-screen: count-3
  - power: cycle
  - wait-text: "Count: 0"
`,
  );
  shakedown(folder, ["run"]);
  fs.writeFileSync(
    `${folder}/scenarios/three.yaml`,
    scenario.replace(/press: .*/, "press: button"),
  );
  shakedown(folder, ["run"], 1);
});

test("taking over keeps the scenario's first steps, and its file unless told otherwise", async (t) => {
  const folder = copyOf("examples/tally", { "scenarios/count.yaml": COUNT });
  const game = await play(t, folder, ["scenarios/count.yaml", "--until", "more"]);
  await game.board().sees("Count: 2");
  await game.board().keys("1");
  await game.board().sees("Count: 3");

  await game.save("Count");
  await game.dialog("That name is taken").waitFor();
  await shots(game.page, "play-taken");
  await game.button("Keep them").click();
  assert.equal(game.read("scenarios/count.yaml"), COUNT);
  await game.save("Count");
  await game.button("Overwrite").click();
  await game.dialog("Saved scenarios/count.yaml").waitFor();
  const ending = /# Two at once.\n {2}- press: button x2\n {2}- press: button.*\n.*Count: 3"\n$/;
  assert.match(game.read("scenarios/count.yaml"), ending);
  shakedown(folder, ["run"]);
});

test("the steps of a scenario that is followed are played, and neither counted nor copied", async (t) => {
  const sequel = "after: count.yaml\nsteps:\n  - press: button\n  - press: button x9\n";
  const files = { "scenarios/count.yaml": COUNT, "scenarios/sequel.yaml": sequel };
  const game = await play(t, copyOf("examples/tally", files), [
    "scenarios/sequel.yaml",
    "--until",
    "2",
  ]);
  await game.board().text("Count: 8").click();
  await game.save("Eight");
  await game.dialog("Saved scenarios/eight.yaml").waitFor();
  const steps = 'steps:\n  - press: button\n  - wait-text: "Count: 8"\n';
  assert.equal(
    game.read("scenarios/eight.yaml"),
    `name: Eight\nversion: 1\nafter: count.yaml\n${steps}`,
  );
});

test("a scenario that fails is taken over at that step, paused", async (t) => {
  const broken = COUNT.replace('wait-text: "Count: 7"', 'expect-text: "Count: 8"');
  const folder = copyOf("examples/tally", { "scenarios/count.yaml": broken });
  const game = await play(t, folder, ["scenarios/count.yaml"]);
  await game.page.getByRole("alert").getByText("failed at scenarios/count.yaml:8").waitFor();
  await game.button("Resume").waitFor();
  await game.board().text("Count: 7").click();
  await shots(game.page, "play-failed");
  await game.save("Mended");
  await game.dialog("Saved scenarios/mended.yaml").waitFor();
  assert.match(game.read("scenarios/mended.yaml"), /x5\n {2}- wait-text: "Count: 7"\n$/);
});

test("a step that the scenario lacks is refused", () => {
  const folder = copyOf("examples/tally", { "scenarios/count.yaml": COUNT });
  const refusal = (until) =>
    shakedown(folder, ["play", "scenarios/count.yaml", "--until", until], 2);
  assert.match(refusal("5"), /count.yaml has 4 steps/);
  assert.match(refusal(":9"), /has no step there/);
  assert.match(refusal("mroe"), /`more`/);
  assert.match(shakedown(folder, ["play", "scenarios", "--until", "1"], 2), /is a folder/);
});

test("a crash is explained, and recorded as one that is meant", async (t) => {
  const folder = around("faults");
  const game = await play(t, folder);
  await game.line("faults: ready").waitFor();
  await game.type("panic");
  await game.line("give_up").waitFor();
  await shots(game.page, "play-crash");
  await game.save("Panic");
  await game.dialog("Saved scenarios/panic.yaml").waitFor();
  assert.match(game.read("scenarios/panic.yaml"), /"panic\\n"\n {2}- expect-reset: panic\n/);
  shakedown(folder, ["run"]);
});

test("a recording that was not saved is printed at the end", async (t) => {
  const game = await play(t, copyOf("examples/lamp"));
  await game.board().sees("The lamp is off");
  await game.board().button("button").click();
  await game.step("wait-text: The lamp is on").waitFor();
  await game.command.interrupt();
  assert.match(game.command.output(), /was not saved[^]*- press: button/);
  await game.page.getByText("shakedown play has ended").waitFor();
});
