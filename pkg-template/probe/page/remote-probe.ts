// The probe that only answers when it is asked, for a remote browser, where its size counts.

import { call } from "./dom.js";
import { describeForms } from "./forms.js";
import { installer } from "./install.js";
import type { Reading, ReadRequest } from "./probe.js";
import { createReader } from "./reader.js";

export default installer((scope, plan, isTop) => {
  const reader = createReader(scope, plan, isTop);
  return {
    ...reader,
    read: (request: ReadRequest): Reading => {
      const { facts, asks } = reader.collect(request);
      return { facts, asks, containers: request.containers ? reader.containers() : [] };
    },
    forms() {
      const { found } = reader.collect({ listed: [] });
      return { forms: describeForms(scope.page, found, plan, reader.notes), lines: [] };
    },
    reveal(number: number) {
      const element = reader.byNumber(number);
      if (element) call(element, "scrollIntoView", { block: "center", behavior: "instant" });
      return Boolean(element);
    },
  };
});
