// Whether a person knows of a handoff, has taken it over, and is still there.

import type { LiveLink } from "../../handlers/live-view.js";

/** A person whose viewer has been off their screen for less than this is reloading it, or changing networks. */
const ABSENT_MS = 4000;
/** How much later than its agent a viewer may find a desk that has come back. */
const RETURN_MS = 6000;

/** Something that happens once. */
class Moment {
  hasCome = false;
  #resolve: (() => void) | undefined;
  readonly promise = new Promise<void>((resolve) => {
    this.#resolve = resolve;
  });

  come(): void {
    this.hasCome = true;
    this.#resolve?.();
  }
}

export class Attendance {
  /** The fingerprint of the browser that has taken over. */
  owner: string | undefined;
  isAnnounced = false;
  readonly #release: () => void;
  #noticeDue = new Moment();
  #taken = new Moment();
  /** `undefined` while they watch. It is in the future while they are given time to come back. */
  #leftAt: number | undefined = -Infinity;
  /** A new attempt has begun with no notice, and they have not touched it yet. */
  #isExpected = false;
  #timer: NodeJS.Timeout | undefined;

  /** `release` frees the link for another browser. */
  constructor(release: () => void) {
    this.#release = release;
  }

  get isPresent(): boolean {
    return this.#leftAt === undefined || performance.now() - this.#leftAt < ABSENT_MS;
  }

  signs(): Pick<LiveLink, "noticeDue" | "taken"> {
    return { noticeDue: this.#noticeDue.hasCome ? undefined : this.#noticeDue.promise, taken: this.#taken.promise };
  }

  announce(): void {
    this.isAnnounced = true;
    if (!this.owner) this.#noticeDue.come();
  }

  take(owner: string): void {
    if (!this.owner) this.#taken.come();
    this.owner = owner;
  }

  /** The desk is away, so a person who was there is taken to stay. */
  loseSight(): void {
    if (this.isPresent) this.#leftAt = Infinity;
    this.#askIfGone();
  }

  regainSight(): void {
    if (this.#leftAt !== Infinity) return;
    this.#leftAt = performance.now() + RETURN_MS;
    this.#askIfGone();
  }

  watch(watching: boolean): void {
    this.#leftAt = watching ? undefined : (this.#leftAt ?? performance.now());
    this.#askIfGone();
  }

  /** The next attempt has begun. If they leave without a touch, somebody must be told of it after all. */
  expectAgain(): void {
    this.#noticeDue = new Moment();
    this.#taken = new Moment();
    this.#isExpected = true;
    this.#askIfGone();
  }

  noteWork(): void {
    this.#taken.come();
    this.stop();
  }

  stop(): void {
    this.#isExpected = false;
    clearTimeout(this.#timer);
  }

  #askIfGone(): void {
    clearTimeout(this.#timer);
    if (!this.#isExpected || this.#leftAt === undefined || this.#leftAt === Infinity) return;
    const waitMs = ABSENT_MS + Math.max(this.#leftAt - performance.now(), 0);
    this.#timer = setTimeout(() => {
      this.#isExpected = false;
      this.owner = undefined;
      this.#release();
      this.announce();
    }, waitMs);
  }
}
