// Whole jobs through `captcha-gate mcp`. tests/jobs/run.mjs says how each is judged.
import { after, describe, test } from "node:test";
import { gatedServers, model } from "../jobs/agents/model.mjs";
import { MODEL_JOBS } from "../jobs/index.mjs";
import { runJob } from "../jobs/run.mjs";

const servers = gatedServers();
after(() => servers.close());

describe("a model, through MCP", { concurrency: 3 }, () => {
  for (const job of MODEL_JOBS) test(job.name, () => runJob(job, model(servers)));
});
