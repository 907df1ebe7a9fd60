// Stands in for the probe in a frame of another site. Each such frame has to be sent its own script, and nearly all
// are adverts, so this one only finds out whether the frame has anything that the probe should see.

import type { Plan } from "../../generated/Plan.js";
import { patternsIn } from "../patterns.js";
import { emptyFacts } from "../report.js";
import { trackChanges } from "./changes.js";
import { get, type Root, rootsOf, select } from "./dom.js";
import { installer } from "./install.js";
import type { Reading, ReadRequest } from "./probe.js";
import type { Scope } from "./scope.js";
import { createStanding } from "./standing.js";

/** A form may be answered with a captcha, and then the probe must have seen it sent. */
const FIELDS = "input:not([type=hidden]),textarea";

function createScout(scope: Scope, plan: Plan) {
  const { page } = scope;
  const standing = createStanding(scope, plan.limits.frameReuseMs, look);
  const changes = trackChanges(scope.view, standing.review);
  const isNotable = (root: Root) =>
    select(root, `${plan.elements},${FIELDS}`).length > 0 ||
    select<HTMLIFrameElement>(root, "iframe").some((frame) => patternsIn(frame.src, plan.frames).length > 0);

  function look(): Reading | undefined {
    const roots = rootsOf(page);
    if (roots.some(isNotable)) {
      scope.note({ type: "wantsProbe" });
      return undefined;
    }
    changes.reset(roots, false);
    const loading = get(page, "readyState") === "loading";
    const facts = { ...emptyFacts(), loading, hasCaptcha: false, hosts: [] };
    return { facts, containers: [], gist: loading ? undefined : 0, isScouted: true };
  }

  scope.end = () => {
    changes.stop();
    standing.withdraw();
  };

  return {
    read(request: ReadRequest): Reading | undefined {
      const reading = request.listed.length === 0 ? look() : undefined;
      if (reading) standing.answered(reading, true);
      return reading;
    },
  };
}

export default installer(createScout, true);
