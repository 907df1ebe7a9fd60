import type { Run } from "captcha-gate/replay";
import { OPTION_MEANINGS } from "../../pkg-template/replay/words.js";
import { el } from "./dom.js";
import { listed } from "./format.js";

const DEADLINES = ["taskTimeoutMs", "graceMs", "timeoutMs", "maxHoldMs"] as const;

export type Deadlines = Partial<Record<(typeof DEADLINES)[number], number>>;

export interface WhatIfFields {
  /** The deadlines that the visitor has set, if any. Throws if a field holds something else. */
  read(): Deadlines | undefined;
  /** Shows the values that an empty field stands for. */
  showPresent(settings: Run["settings"], timeoutNote?: string | false): void;
  clear(): void;
}

/** Fills `details` with fields for the gate's deadlines. `present` names their present values, such as "Recorded". */
export function whatIfFields(details: HTMLElement, present: string, changed: () => void): WhatIfFields {
  const summary = el("summary");
  const fields = DEADLINES.map((name) => {
    const input = el("input", { name, type: "number", min: "0", inputMode: "numeric", autocomplete: "off" });
    const value = el("small");
    const label = el("label", { className: "field" }, name, input, el("small", {}, OPTION_MEANINGS[name]), value);
    return { name, input, value, label };
  });
  const filled = () => fields.filter(({ input }) => input.value);

  /** The fields may be folded away, so the summary says when some are in force. */
  function summarise(): void {
    const changes = filled().map(({ name, input }) => `${name} ${input.value}`);
    summary.textContent = changes.length ? `What if: ${changes.join(", ")}` : "What if the deadlines were different?";
  }

  details.append(summary, el("div", { className: "settings" }, ...fields.map(({ label }) => label)));
  details.addEventListener("input", () => {
    summarise();
    changed();
  });
  summarise();
  return {
    read() {
      const wrong = fields.find(({ input }) => input.validity.badInput);
      if (wrong) throw new Error(`${wrong.name} takes a number of milliseconds.`);
      const entries = filled().map(({ name, input }) => [name, input.valueAsNumber]);
      return entries.length ? Object.fromEntries(entries) : undefined;
    },
    showPresent(settings, timeoutNote) {
      for (const { name, input, value } of fields) {
        input.placeholder = String(settings[name] ?? "");
        const text = `${present}: ${settings[name] === undefined ? "not set" : `${settings[name]} ms`}`;
        value.textContent = listed(". ", text, name === "timeoutMs" && timeoutNote);
      }
    },
    clear() {
      for (const { input } of fields) input.value = "";
      summarise();
    },
  };
}
