import { ANSWER_JOBS } from "./answers.mjs";
import { APP_JOBS } from "./apps.mjs";
import { CHECK_JOBS } from "./checks.mjs";
import { FORM_JOBS } from "./forms.mjs";
import { LAYOUT_JOBS } from "./layouts.mjs";
import { PROOF_JOBS } from "./proofs.mjs";
import { REFUSAL_JOBS } from "./refusals.mjs";
import { SENDING_JOBS } from "./sending.mjs";
import { TAB_JOBS } from "./tabs.mjs";
import { VENDOR_JOBS } from "./vendors.mjs";
import { WAITING_JOBS } from "./waiting.mjs";
import { WALL_JOBS } from "./walls.mjs";
import { WANDERING_JOBS } from "./wandering.mjs";

const JOBS = [
  ...FORM_JOBS,
  ...PROOF_JOBS,
  ...WALL_JOBS,
  ...TAB_JOBS,
  ...LAYOUT_JOBS,
  ...ANSWER_JOBS,
  ...APP_JOBS,
  ...CHECK_JOBS,
  ...WAITING_JOBS,
  ...SENDING_JOBS,
  ...REFUSAL_JOBS,
  ...WANDERING_JOBS,
  ...VENDOR_JOBS,
];

export const MODEL_JOBS = JOBS.filter(({ only }) => only !== "script");
export const SCRIPT_JOBS = JOBS.filter(({ only }) => only !== "model");
export const PUPPETEER_JOBS = SCRIPT_JOBS.filter(({ puppeteer }) => puppeteer);
