// The score on the real applications of tests/apps.
import { applications } from "../scripts/setup/apps.mjs";
import { closeApplications, REAL_JOBS } from "../tests/apps/jobs.mjs";
import { printScores } from "./score.mjs";

applications();
const jobsOf = { Playwright: REAL_JOBS, Puppeteer: REAL_JOBS, MCP: REAL_JOBS };
await printScores("Whole jobs done right on real applications", jobsOf);
await closeApplications();
