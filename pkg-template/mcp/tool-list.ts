// What the server has said of its tools.

import { field, textOf } from "../common/values.js";
import { isKnownTool } from "../tools/lookup.js";
import { type Dialect, dialectOf } from "./dialects.js";
import type { ToolCall } from "./relay.js";

/** A page can register tools, so their names are without end. */
const MAX_TOOLS = 2000;

export class ToolList {
  /** By name, whether the tool says that it only reads. */
  readonly #tools = new Map<string, boolean>();

  get dialect(): Dialect | undefined {
    return dialectOf((name) => this.has(name));
  }

  has(name: string): boolean {
    return this.#tools.has(name);
  }

  add(tools: unknown[]): void {
    for (const tool of tools) {
      const name = textOf(field(tool, "name"));
      const onlyReads = field(field(tool, "annotations"), "readOnlyHint") === true;
      if (name && this.#tools.size < MAX_TOOLS) this.#tools.set(name, onlyReads);
    }
  }

  /** A client may call a tool without having listed any. */
  async ensure(call: ToolCall): Promise<void> {
    if (this.#tools.size > 0) return;
    const tools = (await call.request("tools/list", {})).result?.tools;
    if (Array.isArray(tools)) this.add(tools);
  }

  /** The word of a server that we don't know is all that there is. A known one's may be that of a page's own tool. */
  classOf(name: string): "observe" | undefined {
    return this.#tools.get(name) && !isKnownTool(name) && !this.dialect ? "observe" : undefined;
  }
}
