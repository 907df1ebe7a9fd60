// Whole jobs through gatePage. tests/jobs/run.mjs says how each is judged.

import { openVendors } from "../vendors/index.mjs";
import { PUPPETEER_JOBS, SCRIPT_JOBS } from "./index.mjs";
import { testJobs } from "./suite.mjs";

testJobs("scripts", { Playwright: SCRIPT_JOBS, Puppeteer: PUPPETEER_JOBS }, await openVendors());
