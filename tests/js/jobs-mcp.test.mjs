// Whole jobs through `captcha-gate mcp`. tests/jobs/run.mjs says how each is judged.
import { MODEL_JOBS } from "../jobs/index.mjs";
import { testJobs } from "../jobs/suite.mjs";
import { openVendors } from "../vendors/index.mjs";

testJobs("a scripted model", { MCP: MODEL_JOBS }, await openVendors());
