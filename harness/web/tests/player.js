// Uses the page of `shakedown play` as a person does: by what it shows, with mouse and keyboard.

import fs from "node:fs";
import path from "node:path";
import { inRepository, open, project, serve } from "./support.js";

const read = (file) => fs.readFileSync(inRepository(file), "utf8");

/** A copy of a project in the repository, without its scenarios, that uses what is built there. */
export function copyOf(folder, files = {}) {
  const settings = read(`${folder}/wokwi.toml`)
    .replace(/^build = .*/m, "")
    .replace(/"[./]*(build\/.*?)"/g, (_, file) => JSON.stringify(inRepository(file)));
  const diagram = read(`${folder}/diagram.json`);
  const own = { "wokwi.toml": settings, "diagram.json": diagram, "scenarios/.gitignore": "" };
  const name = folder === "." ? "battleship" : path.basename(folder);
  const all = Object.entries({ ...own, ...files }).map(([file, text]) => [`${name}/${file}`, text]);
  return path.join(project(Object.fromEntries(all)), name);
}

/** A project for one of the fixtures. Wires are written `from-to`, and a bare pin is the board's. */
export function around(fixture, parts = [], wires = "") {
  const end = (pin) => (pin.includes(":") ? pin : `esp:${pin}`);
  const connections = (wires.match(/\S+/g) ?? []).map((wire) => wire.split(/-(?!-)/).map(end));
  const board = { type: "board-esp32-c3-devkitm-1", id: "esp" };
  const image = JSON.stringify(inRepository(`build/${fixture}.elf`));
  return project({
    "wokwi.toml": `[wokwi]\nversion = 1\nfirmware = ${image}\nelf = ${image}\n`,
    "diagram.json": JSON.stringify({ parts: [board, ...parts], connections }),
  });
}

/** Starts the command in a project's folder, and opens its page. */
export async function play(test, folder, words = [], options = {}) {
  const command = await serve(test, folder, ["play", ...words]);
  const page = await open(test, command.url, options);
  const button = (name) => page.getByRole("button", { name, exact: true });
  const line = (text) => page.locator(".line:visible", { hasText: text }).last();
  await page.getByRole("timer").getByText("s").waitFor();
  return {
    page,
    command,
    button,
    line,
    board: (name = "board") => board(page, name),
    step: (text) => page.getByLabel("Steps").getByText(text).last(),
    dialog: (title) => page.getByRole("dialog", { name: title }),
    read: (file) => fs.readFileSync(path.join(folder, file), "utf8"),
    /** The virtual time, in seconds. */
    now: async () => parseFloat(await page.getByRole("timer").textContent()),
    async type(text) {
      await page.getByPlaceholder("Type to the console").fill(text);
      await page.keyboard.press("Enter");
    },
    async save(name) {
      await page.getByLabel("Scenario's name").fill(name);
      await page.keyboard.press("Enter");
    },
  };
}

function board(page, name) {
  const panel = page.getByRole("region", { name, exact: true });
  const text = (text) => panel.locator(".texts").getByTitle(text).first();
  return {
    panel,
    text,
    sees: (wanted) => text(wanted).waitFor(),
    button: (name) => panel.getByRole("button", { name, exact: true }),
    /** Blanks are for the reader. */
    async keys(keys) {
      await panel.focus();
      await page.keyboard.type(keys.replaceAll(" ", ""));
    },
  };
}
