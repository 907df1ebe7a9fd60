// Asks each of a tab's documents where things are, and joins the answers in the top one's viewport.

import { withTimeout } from "../../common/abort.js";
import type { Box } from "../../contracts.js";
import type { CdpFrame } from "../../probe/cdp/frame-tree.js";
import { moved } from "../boxes.js";
import { type Brief, type Placement, RANK, type Subject, type Survey } from "../page/contract.js";
import type { Guards } from "./guards.js";

const MAX_FRAMES = 20;
const MAX_DEPTH = 5;
/** A frame that hangs must not hold up the picture. */
const FRAME_TIMEOUT_MS = 1000;

const IN_PLACE: Placement = { x: 0, y: 0, scale: 1 };

const placed = ({ x, y, width, height }: Box, { scale, ...origin }: Placement): Box =>
  moved({ x: x * scale, y: y * scale, width: width * scale, height: height * scale }, origin);

/** `box` of the top viewport, as a document that lies at `placement` sees it. */
export const seenFrom = (box: Box, { x, y, scale }: Placement): Box =>
  placed(moved(box, { x: -x, y: -y }), { ...IN_PLACE, scale: 1 / scale });

export interface Surveyed {
  frame: CdpFrame;
  brief: Brief;
  placement: Placement;
  leastRank?: number;
  survey: Survey;
}

async function visit(guards: Guards, at: Omit<Surveyed, "survey">, depth: number): Promise<Surveyed[]> {
  const survey = await guards.call(at.frame, "survey", at.brief);
  const children = depth < MAX_DEPTH ? survey.frames.slice(0, MAX_FRAMES) : [];
  const inner = children.map(async ({ id, scope, placement, leastRank }) => {
    const frame = guards.tree.withId(id);
    if (!frame) return [];
    const { x, y } = placed({ ...placement, width: 0, height: 0 }, at.placement);
    const child = {
      frame,
      brief: { ...at.brief, scope },
      placement: { x, y, scale: placement.scale * at.placement.scale },
      leastRank: at.leastRank === undefined || leastRank === undefined ? undefined : Math.max(leastRank, at.leastRank),
    };
    const visiting = withTimeout(FRAME_TIMEOUT_MS, new AbortController().signal, () => visit(guards, child, depth + 1));
    return (await visiting.catch(() => {})) ?? [];
  });
  return [{ ...at, survey }, ...(await Promise.all(inner)).flat()];
}

/** The displayed documents of one tab at one moment. The top one is first. */
export class TabSurvey {
  static async take(guards: Guards, brief: Brief): Promise<TabSurvey> {
    const top = { frame: guards.tree.top, brief, placement: IN_PLACE, leastRank: RANK.guess };
    return new TabSurvey((await visit(guards, top, 0)) as [Surveyed, ...Surveyed[]]);
  }

  private constructor(readonly documents: [Surveyed, ...Surveyed[]]) {}

  get top(): Survey {
    return this.documents[0].survey;
  }

  get hasCaptcha(): boolean {
    return this.documents.some(({ survey }) => survey.hasCaptcha);
  }

  boxes(name: "grips" | "reach" | "fields"): Box[] {
    return this.documents.flatMap(({ survey, placement }) => survey[name].map((box) => placed(box, placement)));
  }

  /** Of two with the same rank, the outer one. */
  subject(): (Subject & { frame: CdpFrame }) | undefined {
    const offered = this.documents.flatMap(({ frame, survey: { subject }, placement, leastRank }) =>
      subject && leastRank !== undefined
        ? { frame, box: placed(subject.box, placement), rank: Math.max(subject.rank, leastRank) }
        : [],
    );
    return offered.sort((one, other) => other.rank - one.rank)[0];
  }
}
