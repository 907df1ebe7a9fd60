// The operator's page: who is waiting, by site, and what has ended lately.

import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { CLOSE, type ListMessage, type MessageToList, type Summary } from "../protocol.js";
import { MAX_ENDED_SESSIONS } from "../server/limits.js";
import { byId, clock, endSentence, plural, reloadsSentence, setText, showConnection, toast } from "./dom.js";
import { DeskSocket, linkSecret } from "./socket.js";

const STATUSES = {
  waiting: ["Waiting", "held"],
  taken: ["Taken over", "info"],
  "agent-offline": ["Agent offline", "bad"],
  "left-site": ["Left the site", "plain"],
  checking: ["Checking", "info"],
  ended: ["Ended", "plain"],
} as const;

const ENDS = new Map([
  ["cleared", ["Cleared", "good"]],
  ["sent", ["Sent", "good"]],
  ["answered", ["Answered", "info"]],
  ["refused", ["Refused", "bad"]],
  ["rejected", ["Refused", "bad"]],
  ["timeout", ["Timed out", "bad"]],
  ["declined", ["Declined", "bad"]],
  ["loop", ["Not admitted", "bad"]],
  ["failed", ["Failed", "bad"]],
  ["lost", ["Agent lost", "bad"]],
]);

function fromTemplate(id: string): HTMLElement {
  return byId<HTMLTemplateElement>(id).content.firstElementChild?.cloneNode(true) as HTMLElement;
}

/** Moves nothing that is in its place, so that a tap or the focus survives an update. */
function setChildren(parent: Element, children: Element[]): void {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

const ago = (ms: number) => (ms < 60_000 ? "just now" : `${Math.floor(ms / 60_000)} min ago`);

class Row {
  readonly element = fromTemplate("row-template");
  summary: Summary;

  constructor(summary: Summary, reloadOthers: () => void) {
    this.summary = summary;
    this.#part<HTMLAnchorElement>("a").href = `view#${summary.token}`;
    this.#part("button").onclick = reloadOthers;
  }

  #part<T extends HTMLElement>(selector: string): T {
    return this.element.querySelector(selector) as T;
  }

  render(): void {
    const { site, run = "Unnamed run", page, provider, status, progress, end, others } = this.summary;
    const [label, tone] = ENDS.get(end ?? "") ?? STATUSES[status];
    const hasEnded = status === "ended";
    // The section's heading has the site.
    const path = page?.replace(/^https?:\/\/[^/]*/, "");
    const attempt = progress.attempt > 1 && `attempt ${progress.attempt} of ${progress.maxAttempts}`;
    setText(this.#part(".name"), hasEnded ? `${run} · ${site}` : run);
    setText(this.#part(".detail"), hasEnded ? endSentence(end) : [provider, path, attempt].filter(Boolean).join(" · "));
    setText(this.#part(".status"), label);
    this.#part(".status").className = `status pill ${tone}`;
    this.#part("a").hidden = hasEnded;
    this.#part("a").className = status === "waiting" ? "button primary" : "button";
    this.#part("button").hidden = end !== "cleared" || others === 0;
    setText(this.#part("button"), `Reload ${plural(others, "other tab")}`);
  }

  renderTimes(now: number): void {
    const { since, deadline, endedAt } = this.summary;
    const text = endedAt
      ? `after ${clock(endedAt - since)} · ${ago(now - endedAt)}`
      : `for ${clock(now - since)} · ${clock(deadline - now)} left`;
    setText(this.#part(".times"), text);
  }
}

class List {
  readonly #socket: DeskSocket<ListMessage, MessageToList>;
  readonly #rows = new Map<string, Row>();
  #sections = new Map<string, HTMLElement>();
  /** The desk's clock, less this browser's. */
  #clockOffset = 0;

  constructor() {
    // The fragment may be the list's secret itself, and a subprotocol takes only some characters.
    this.#socket = new DeskSocket("list", [linkSecret(), bytesToHex(utf8ToBytes(location.hash || "#"))], {
      message: (message) => {
        if (message.type === "list") this.#update(message);
        else if (message.type === "reloads") toast(reloadsSentence(message));
      },
      closed: (code) => this.#closed(code),
    });
    setInterval(() => this.#renderTimes(), 1000);
  }

  #closed(code: number): boolean {
    if (code !== CLOSE.unknown) {
      showConnection(code === CLOSE.full ? "Too many viewers" : "Reconnecting", "held");
      return true;
    }
    this.#rows.clear();
    this.#render();
    showConnection("Refused", "bad");
    setText(byId("headline"), "This address does not open the list");
    setText(byId("hint"), "Use the list's whole address, with its secret after the #.");
    return false;
  }

  #update({ now, complete, changed, removed }: MessageToList & { type: "list" }): void {
    this.#clockOffset = now - performance.now();
    if (complete) this.#rows.clear();
    for (const token of removed) this.#rows.delete(token);
    for (const summary of changed) {
      const { token } = summary;
      const row = this.#rows.get(token) ?? new Row(summary, () => this.#socket.send({ type: "reload-others", token }));
      row.summary = summary;
      row.render();
      row.renderTimes(now);
      this.#rows.set(token, row);
    }
    showConnection("Live", "good");
    this.#render();
  }

  #render(): void {
    const rows = [...this.#rows.values()];
    const waiting = rows.filter(({ summary }) => !summary.endedAt).sort((a, b) => a.summary.since - b.summary.since);
    const ended = rows.filter(({ summary }) => summary.endedAt);
    ended.sort((a, b) => (b.summary.endedAt ?? 0) - (a.summary.endedAt ?? 0));
    // Each room of a desk keeps that many.
    for (const { summary } of ended.splice(MAX_ENDED_SESSIONS)) this.#rows.delete(summary.token);

    document.title = `${waiting.length ? `(${waiting.length}) ` : ""}Desk · captcha-gate`;
    setText(byId("headline"), waiting.length ? `${plural(waiting.length, "tab")} waiting` : "Nobody is waiting");
    const hint = waiting.length
      ? "The longest wait comes first."
      : "An agent that needs a person appears here at once.";
    setText(byId("hint"), hint);
    this.#renderSites(waiting);
    byId("lately").hidden = ended.length === 0;
    setChildren(
      byId("ended"),
      ended.map((row) => row.element),
    );
  }

  #renderSites(waiting: Row[]): void {
    const bySite = new Map<string, HTMLElement[]>();
    for (const { summary, element } of waiting) {
      if (!bySite.has(summary.site)) bySite.set(summary.site, []);
      bySite.get(summary.site)?.push(element);
    }
    const sections = new Map<string, HTMLElement>();
    for (const [site, elements] of bySite) {
      const section = this.#sections.get(site) ?? fromTemplate("site-template");
      setText(section.querySelector(".site"), site);
      setText(section.querySelector(".count"), String(elements.length));
      setChildren(section.querySelector("ul") as Element, elements);
      sections.set(site, section);
    }
    this.#sections = sections;
    setChildren(byId("sites"), [...sections.values()]);
  }

  #renderTimes(): void {
    const now = performance.now() + this.#clockOffset;
    for (const row of this.#rows.values()) row.renderTimes(now);
  }
}

export default function main(): void {
  // The socket's address and each link are relative to this one, which may have been typed without its last slash.
  if (!location.pathname.endsWith("/")) history.replaceState(null, "", `${location.pathname}/${location.hash}`);
  new List();
}
