// Scrolls a captcha into view for a person.

import type { Box, ShownCaptcha } from "../contracts.js";
import type { Mark } from "../generated/Mark.js";
import type { FrameReader } from "./frames.js";
import { placeIn } from "./merge.js";

interface Candidate<Frame> {
  frame: Frame;
  /** Its number in its own document. */
  number: number;
  /** With the path that the report gave it. */
  mark: Mark;
}

function candidatesIn<Frame extends object>(reader: FrameReader<Frame>, frame: Frame): Candidate<Frame>[] {
  const facts = reader.stateOf(frame).reading?.facts;
  if (!facts) return [];
  const own = facts.marks.map((mark) => ({ frame, mark, number: mark.path.at(-1) ?? 0 }));
  const inner = reader.childrenOf(frame).flatMap((child) => {
    const host = facts.hosts.find(({ path }) => path.at(-1) === reader.stateOf(child).element);
    if (!host || host.shown === "hidden") return [];
    return candidatesIn(reader, child).map((found) => ({ ...found, mark: placeIn(host, found.mark) }));
  });
  return [...own, ...inner];
}

/** The first displayed captcha that has no token in it or beside it, or else the first of all. */
function firstUnsolved<Frame extends object>(reader: FrameReader<Frame>, all: Candidate<Frame>[]) {
  const captchaPatterns = [...reader.plan.elements, ...reader.plan.frames];
  const shown = all.filter(
    ({ mark }) => mark.shown !== "hidden" && mark.matched.some((pattern) => captchaPatterns.includes(pattern)),
  );
  const tokens = all.filter(({ mark }) => mark.valueHash && !mark.dotted).map(({ mark }) => mark.path);
  const solved = shown.flatMap(({ mark }) =>
    mark.path.slice(-1).filter((own) => tokens.some((path) => path.includes(own))),
  );
  return shown.find(({ mark }) => !solved.some((number) => mark.path.includes(number))) ?? shown[0];
}

/** `widget` is the element's number in a report. */
export async function showCaptcha<Frame extends object>(
  reader: FrameReader<Frame>,
  widget?: number,
): Promise<ShownCaptcha> {
  const { access } = reader;
  await reader.read();
  const all = candidatesIn(reader, access.top());
  // A widget in a closed shadow root is known by the element around its field.
  const named =
    all.find(({ mark }) => mark.path.at(-1) === widget) ?? all.find(({ mark }) => mark.path.at(-2) === widget);
  const chosen = (widget === undefined ? undefined : named) ?? firstUnsolved(reader, all);
  let box: Box | undefined;
  let frame: Frame | null | undefined = chosen?.frame;
  let number = chosen?.number ?? 0;
  while (frame) {
    box = (await access.call(frame, "reveal", number, box)) ?? undefined;
    if (!box) break;
    number = reader.stateOf(frame).element ?? 0;
    frame = access.parent(frame);
  }
  return { box };
}
