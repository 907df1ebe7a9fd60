// The table of `captcha-gate report`.
import type { Report } from "captcha-gate/replay";
import { REPORT_COLUMNS, reportCells } from "../../pkg-template/replay/words.js";
import { el } from "./dom.js";
import { count, duration } from "./format.js";

/** On a phone each row becomes a card, and each cell shows its column's name. */
function cell(text: string, column: number): HTMLElement {
  const view = el("td", {}, text);
  view.dataset.column = REPORT_COLUMNS[column];
  return view;
}

export function reportTable({ runs, rows }: Report): HTMLElement {
  const captchas = rows.reduce((sum, row) => sum + row.captchas, 0);
  const lostMs = rows.reduce((sum, row) => sum + row.timeLostMs, 0);
  const table = el(
    "table",
    { className: "report" },
    el("thead", {}, el("tr", {}, ...REPORT_COLUMNS.map((name) => el("th", { scope: "col" }, name)))),
    el("tbody", {}, ...rows.map((row) => el("tr", {}, ...reportCells(row).map(cell)))),
  );
  const title = `${count(runs, "run")} · ${count(captchas, "captcha")} · ${duration(lostMs)} lost`;
  return el("div", { className: "card" }, el("h2", {}, title), rows.length > 0 && table);
}
