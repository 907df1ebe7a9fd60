import { simulate } from "captcha-gate/replay";
import { byId, el, errorNotice } from "./dom.js";
import { sentence } from "./format.js";
import { runView } from "./run-view.js";
import { type Entry, scenarios, wordsFor } from "./timeline.js";
import { whatIfFields } from "./what-if.js";

interface Row extends Entry {
  id: number;
  lost: boolean;
}

const LATEST_SECONDS = 3600;

export function startScenarios(): void {
  const picker = byId<HTMLSelectElement>("scenario");
  const deadlines = whatIfFields(byId("scenario-options"), "Default", drawRun);
  let rows: Row[] = [];
  let pressing = false;

  function drawRun(): void {
    const timeline = rows.filter(({ lost }) => !lost).map(({ id, lost, ...entry }) => entry);
    try {
      byId("scenario-run").replaceChildren(runView(simulate(timeline, deadlines.read())));
    } catch (error) {
      byId("scenario-run").replaceChildren(errorNotice(error));
    }
  }

  function drawRows(): void {
    const focused = document.activeElement?.id;
    rows.sort((a, b) => a.at - b.at);
    byId("entries").replaceChildren(...rows.map(rowView));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  function draw(): void {
    drawRows();
    drawRun();
  }

  /** A press takes the focus from a time's field. Were the rows redrawn before its release, the click would be lost. */
  function sortAfterTyping(): void {
    setTimeout(() => {
      const isSorted = rows.every((row, index) => row.at >= (rows[index - 1]?.at ?? 0));
      if (!pressing && !isSorted) drawRows();
    });
  }

  /** Two entries trade their places, and with them their times of arrival. */
  function trade(i: number, j: number): void {
    const [first, second] = [rows[i], rows[j]];
    if (!first || !second) return;
    rows[i] = { ...second, at: first.at };
    rows[j] = { ...first, at: second.at };
  }

  function rowView(row: Row, index: number): HTMLElement {
    const { title, detail } = wordsFor(row);
    const name = `${title} (${detail})`;
    const button = (verb: string, text: string, edit: () => void, more: Partial<HTMLButtonElement> = {}) => {
      const onclick = () => {
        edit();
        draw();
      };
      const ariaLabel = `${verb}: ${name}`;
      const id = `${verb}-${row.id}`;
      return el(
        "button",
        { id, type: "button", className: "quiet bad", title: verb, ariaLabel, onclick, ...more },
        text,
      );
    };
    const time = el("input", {
      id: `time-${row.id}`,
      type: "number",
      min: "0",
      max: String(LATEST_SECONDS),
      step: "any",
      value: String(row.at / 1000),
      ariaLabel: `Seconds until ${name}`,
      title: "Seconds from the start",
      autocomplete: "off",
      oninput() {
        if (!time.value) return;
        row.at = Math.round(Math.min(Math.max(time.valueAsNumber, 0), LATEST_SECONDS) * 1000);
        drawRun();
      },
      onchange() {
        time.value = String(row.at / 1000);
        sortAfterTyping();
      },
    });
    const lose = () => {
      row.lost = !row.lost;
    };
    return el(
      "li",
      { className: row.lost ? "lost" : "" },
      time,
      el("span", { className: "what" }, el("strong", {}, title), el("small", {}, detail)),
      el(
        "span",
        { className: "actions" },
        row.event && button("Lose", "Lose", lose, { ariaPressed: String(row.lost) }),
        button("Earlier", "↑", () => trade(index, index - 1)),
        button("Later", "↓", () => trade(index, index + 1)),
      ),
    );
  }

  function reset(): void {
    const { why = "", timeline = [] } = scenarios[picker.selectedIndex] ?? {};
    byId("why").textContent = why;
    rows = timeline.map((entry, id) => ({ ...entry, id, lost: false }));
    deadlines.clear();
    draw();
  }

  /** The address names the scenario, so that Back, a reload and a link all bring back the same one. */
  function followAddress(): void {
    const name = new URLSearchParams(location.search).get("scenario");
    const index = Math.max(
      scenarios.findIndex((scenario) => scenario.name === name),
      0,
    );
    if (index === picker.selectedIndex && rows.length > 0) return;
    picker.selectedIndex = index;
    reset();
  }

  byId("reverse").onclick = () => {
    const places = rows.flatMap(({ event }, index) => (event ? [index] : []));
    while (places.length > 1) trade(places.shift() ?? 0, places.pop() ?? 0);
    draw();
  };
  byId("reset").onclick = reset;
  picker.append(...scenarios.map(({ name }) => new Option(sentence(name).replace("Hcaptcha", "hCaptcha"), name)));
  picker.onchange = () => {
    history.replaceState(null, "", `?scenario=${picker.value}${location.hash}`);
    reset();
  };
  for (const type of ["pointerdown", "pointerup", "pointercancel"]) {
    addEventListener(type, () => {
      pressing = type === "pointerdown";
      sortAfterTyping();
    });
  }
  addEventListener("popstate", followAddress);
  deadlines.showPresent(simulate([]).settings);
  followAddress();
}
