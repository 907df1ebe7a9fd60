// The score on the whole jobs of tests/jobs.
import { MODEL_JOBS, SCRIPT_JOBS } from "../tests/jobs/index.mjs";
import { openVendors } from "../tests/vendors/index.mjs";
import { printScores } from "./score.mjs";

const vendors = await openVendors();
await printScores("Whole jobs done right", { MCP: MODEL_JOBS, Playwright: SCRIPT_JOBS }, vendors.browserArgs);
await vendors.close();
