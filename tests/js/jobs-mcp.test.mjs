// Whole jobs through `captcha-gate mcp`. tests/jobs/run.mjs says how each is judged.
import { describe, test } from "node:test";
import { gatedModel } from "../jobs/agents/model.mjs";
import { MODEL_JOBS } from "../jobs/index.mjs";
import { runJob } from "../jobs/run.mjs";

describe("a model, through MCP", { concurrency: 3 }, () => {
  for (const job of MODEL_JOBS) test(job.name, () => runJob(job, gatedModel));
});
