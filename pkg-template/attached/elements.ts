// A tool's refs mean nothing outside its own process. The tool is asked where its element is, and the answer becomes
// an expression that gives the same element to the gate's own connection.

import inPage from "inline:./page/find.ts";
import type { Box } from "../contracts.js";
import type { Query } from "./page/find.js";

/** What `cdpPage` takes as a target's element. */
export interface FoundElement {
  asElement(): null;
  expression: string;
}

/** Only numbers and JSON go into the expression, so neither a page nor a model can put code there. */
export const elementBy = (query: Query): FoundElement => ({
  asElement: () => null,
  expression: `${inPage}(${JSON.stringify(query)})`,
});

/**
 * For a tool to run on its element. It throws its answer, because the tools wait for the page to settle after a
 * script that returns. The answer is the document's start time, and the element's index at each level.
 */
export const TELL_PATH = `(node) => {
  let path = "";
  for (; node.parentNode; node = node.parentNode.host?.nodeType ? node.parentNode.host : node.parentNode) {
    let index = 0;
    for (let other = node; (other = other.previousElementSibling); ) index++;
    path = (node.parentNode.nodeType === 11 ? "/s" : "/") + index + path;
  }
  throw new Error("element:" + performance.timeOrigin + path);
}`;

/** Reads what `TELL_PATH` threw, from the tool's output. */
export function elementAtPath(output: string): FoundElement | undefined {
  const [, timeOrigin, path] = /element:([\d.]+)((?:\/s?\d+){1,500})/.exec(output) ?? [];
  return path ? elementBy({ by: "path", timeOrigin: Number(timeOrigin), steps: path.split("/").slice(1) }) : undefined;
}

export function elementWithBox({ x, y, width, height }: Box): FoundElement | undefined {
  return width > 0 && height > 0 ? elementBy({ by: "box", box: { x, y, width, height } }) : undefined;
}

/** A selector of tags, ids, classes and attributes means the same to every tool, so none has to be asked. */
export const isPlainSelector = (text: string) =>
  /^[\w-]*(?:[#.][a-z_][\w-]*|\[[\w-]+(?:=["']?[\w/-]+["']?)?\])+$/i.test(text);
