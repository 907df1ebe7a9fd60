// Lets the adapter use a document's last reading without asking. The document says that the reading stands, looks
// again at each change, and takes its word back in the same task if it can't keep it.

import { after } from "./changes.js";
import { toJson } from "./dom.js";
import type { Reading } from "./probe.js";
import type { Scope } from "./scope.js";

/** What the adapter is sent. `stands` is the `gist` of the reading that stands, and null if none does. */
export interface Word {
  stands: number | null;
  reading?: Reading;
  /** It is a scout's word, which stands for a reading of nothing. */
  isScouted?: true;
}

/** The time that a document may spend on looking, after it has loaded and after each time that it is asked. */
const ALLOWANCE_MS = 25;
/** The clock is coarse. */
const MIN_LOOK_MS = 0.25;
/** While the agent uses a document, this share of the time that passes is added to its allowance. */
const SHARE = 0.01;
/** It is in use for this long after it has loaded, been asked, or had real input. */
const IN_USE_MS = 60_000;

/** Where scripts are turned off, the probe can be asked, but it hears of no change. */
function hearsEvents(): boolean {
  let hears = false;
  const target = new EventTarget();
  target.addEventListener("test", () => {
    hears = true;
  });
  target.dispatchEvent(new Event("test"));
  return hears;
}

/** `look` reads afresh, and gives a `gist` only with a reading that may stand. */
export function createStanding(scope: Scope, intervalMs: number, look: () => Reading | undefined) {
  let stands: number | null = null;
  let allowanceMs = 0;
  /** One new reading is sent unasked. After that, a page that keeps changing only says that it has. */
  let maySend = false;
  let isTimerSet = false;
  let usedAt = 0;

  function say(word: Word) {
    stands = word.stands;
    scope.send?.(toJson(word));
    if (stands !== null) setTimer();
  }

  /** Styles, and a shadow root that is attached to an element in place, change with no sign. */
  function setTimer() {
    if (isTimerSet) return;
    isTimerSet = true;
    after(scope.view, intervalMs, () => {
      isTimerSet = false;
      if (performance.now() - usedAt > IN_USE_MS) return withdraw();
      allowanceMs = Math.min(ALLOWANCE_MS, allowanceMs + SHARE * intervalMs);
      review();
      if (stands !== null) setTimer();
    });
  }

  function withdraw() {
    if (stands !== null) say({ stands: null });
  }

  function review() {
    if (stands === null) return;
    if (allowanceMs <= 0) return withdraw();
    const startedAt = performance.now();
    const reading = look();
    allowanceMs -= Math.max(MIN_LOOK_MS, performance.now() - startedAt);
    if (reading?.gist === stands) return;
    if (reading?.gist === undefined || !maySend) return withdraw();
    maySend = false;
    say({ stands: reading.gist, reading });
  }

  function use() {
    usedAt = performance.now();
    allowanceMs = ALLOWANCE_MS;
    maySend = true;
  }

  function renew(word: Word, isNews: boolean) {
    use();
    if (isNews || word.stands !== stands) say(word);
  }

  if (scope.send) {
    scope.listen("pointerdown", (event) => event.isTrusted && use());
    scope.listen("DOMContentLoaded", (event) => {
      const reading = event.isTrusted ? look() : undefined;
      if (reading?.gist !== undefined) renew({ stands: reading.gist, reading }, true);
    });
  }

  return {
    review,
    withdraw,

    /** The adapter has asked, and gets this reading. `isFirst` if it has had none of this document. */
    answered({ gist }: Reading, isFirst: boolean): void {
      if (scope.send && hearsEvents()) renew({ stands: gist ?? null }, isFirst && gist !== undefined);
    },
  };
}
