// The probe without watching and scrolling, for a remote browser, where its size counts.

import { installer } from "./install.js";
import type { Reading, ReadRequest } from "./probe.js";
import { createReader } from "./reader.js";

export default installer((...args) => {
  const reader = createReader(...args);
  return {
    ...reader,
    read: (request: ReadRequest): Reading => ({
      facts: reader.collect(request.listed).facts,
      containers: request.containers ? reader.containers() : [],
    }),
  };
});
