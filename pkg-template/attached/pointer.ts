// Where the mouse is, since the tools that press and release its button take no point.

import { field, numberOf } from "../common/values.js";
import type { Point } from "../target.js";
import { classifyTool } from "../tools/classify.js";

export class Pointer {
  #last: { tab: string | undefined; point: Point } | undefined;

  /** A press or a release is checked as a click where the mouse is. Any other call is checked as it is. */
  aim(tab: string | undefined, name: string, input: unknown): [name: string, input: unknown] {
    const last = this.#last;
    const isButton = name === "browser_mouse_down" || name === "browser_mouse_up";
    return isButton && last && last.tab === tab ? ["browser_mouse_click_xy", last.point] : [name, input];
  }

  /** Any other action may move the mouse to an element, whose place we don't know. */
  note(tab: string | undefined, name: string, input: unknown): void {
    const [x, y] = [numberOf(field(input, "x")), numberOf(field(input, "y"))];
    if (name.endsWith("_xy") && x !== undefined && y !== undefined) this.#last = { tab, point: { x, y } };
    else if (name !== "browser_mouse_down" && classifyTool(name, input) === "act") this.#last = undefined;
  }
}
