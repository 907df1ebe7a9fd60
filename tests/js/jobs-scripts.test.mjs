// Whole jobs through gatePage. tests/jobs/run.mjs says how each is judged.
import { PUPPETEER_JOBS, SCRIPT_JOBS } from "../jobs/index.mjs";
import { testJobs } from "../jobs/suite.mjs";
import { openVendors } from "../vendors/index.mjs";

testJobs("scripts", { Playwright: SCRIPT_JOBS, Puppeteer: PUPPETEER_JOBS }, await openVendors());
