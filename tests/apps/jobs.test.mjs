// Each job of jobs.mjs by each agent. To run one: --test-name-pattern="Playwright, Django.*presses Enter"
import { testJobs } from "../jobs/suite.mjs";
import { closeApplications, REAL_JOBS } from "./jobs.mjs";

const jobsOf = { Playwright: REAL_JOBS, Puppeteer: REAL_JOBS, MCP: REAL_JOBS };
testJobs("real applications", jobsOf, { close: closeApplications });
