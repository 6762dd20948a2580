// The server's tables, with the rows that last changed marked.

import { counted, el, fill } from "../shared/dom.js";

/** @typedef {import("./link.js").Table} Table */

export function databasePanel() {
  const element = el("div", { class: "database", tabindex: 0, "aria-label": "Tables" });
  /** @type {Set<string> | undefined} */
  let known;
  /** @type {(table: Table, row: (string | null)[]) => string} */
  const key = (table, row) => JSON.stringify([table.name, row]);

  /** @param {Table} table */
  const draw = (table) => {
    const { name, columns, count, rows } = table;
    const amount = (rows.length < count ? `last ${rows.length} of ` : "") + counted(count, "row");
    /** @param {string | null} cell */
    const drawCell = (cell) => el("td", { class: cell === null && "muted" }, cell ?? "null");
    const body = rows.map((row) => {
      const isNew = known && !known.has(key(table, row));
      return el("tr", { class: isNew && "changed" }, row.map(drawCell));
    });
    const head = el(
      "tr",
      {},
      columns.map((column) => el("th", {}, column)),
    );
    const grid = el("table", { class: "mono", "aria-label": name }, head, body);
    return el("section", {}, el("h3", {}, name, el("span", { class: "badge" }, amount)), grid);
  };
  return {
    element,
    /** @param {import("./link.js").Database} database */
    show({ tables, trouble }) {
      const empty = tables.filter((table) => table.count === 0).map((table) => table.name);
      const remark = trouble ?? (empty.length > 0 ? `Empty: ${empty.join(", ")}` : "");
      const sections = tables.filter((table) => table.count > 0).map(draw);
      fill(element, sections, el("p", { class: "muted" }, remark));
      known = new Set(tables.flatMap((table) => table.rows.map((row) => key(table, row))));
    },
  };
}
