import { FORM_JOBS } from "./forms.mjs";
import { PROOF_JOBS } from "./proofs.mjs";
import { TAB_JOBS } from "./tabs.mjs";
import { WALL_JOBS } from "./walls.mjs";

const JOBS = [...FORM_JOBS, ...PROOF_JOBS, ...WALL_JOBS, ...TAB_JOBS];

export const MODEL_JOBS = JOBS.filter(({ only }) => only !== "script");
export const SCRIPT_JOBS = JOBS.filter(({ only }) => only !== "model");
export const PUPPETEER_JOBS = SCRIPT_JOBS.filter(({ puppeteer }) => puppeteer);
