// Whole jobs through `captcha-gate mcp`. tests/jobs/run.mjs says how each is judged.

import { openVendors } from "../vendors/index.mjs";
import { MODEL_JOBS } from "./index.mjs";
import { testJobs } from "./suite.mjs";

testJobs("a scripted model", { MCP: MODEL_JOBS }, await openVendors());
