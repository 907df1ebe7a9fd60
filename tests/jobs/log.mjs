// What a site saw. Jobs are judged by it.
import { EventEmitter, once } from "node:events";

export class Log {
  /** What happened, such as `contact email=a@example.test` or `rejected contact`. */
  log = [];
  #changes = new EventEmitter();

  note(entry) {
    this.log.push(entry);
    this.#changes.emit("note");
  }

  /** Resolves once the log has `count` entries. */
  async logged(count, signal) {
    while (this.log.length < count) await once(this.#changes, "note", { signal });
  }
}
