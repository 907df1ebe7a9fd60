// What was wrong with a trace, kept short however much of it there is.

const MAX_WARNINGS = 100;
const MAX_RANGES = 10;

export class Warnings {
  #texts: string[] = [];
  #unlisted = 0;

  add(text: string): void {
    if (this.#texts.length < MAX_WARNINGS) this.#texts.push(text);
    else this.#unlisted++;
  }

  list(): string[] {
    return this.#unlisted > 0 ? [...this.#texts, `and ${this.#unlisted} more warnings`] : this.#texts;
  }
}

/** Line numbers, given in rising order, to be named in one warning. */
export class LineNumbers {
  #ranges: [first: number, last: number][] = [];
  #unlisted = 0;
  count = 0;

  add(line: number): void {
    const latest = this.#ranges.at(-1);
    this.count++;
    if (latest?.[1] === line - 1) latest[1] = line;
    else if (this.#ranges.length < MAX_RANGES) this.#ranges.push([line, line]);
    else this.#unlisted++;
  }

  /** Such as "lines 3, 7-9 and 40 more". */
  toString(): string {
    const ranges = this.#ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`));
    return `line${this.count > 1 ? "s" : ""} ${ranges.join(", ")}${this.#unlisted ? ` and ${this.#unlisted} more` : ""}`;
  }
}
