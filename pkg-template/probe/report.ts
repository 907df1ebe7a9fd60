// Makes the report that the gate judges.

import type { FormFacts } from "../generated/FormFacts.js";
import type { ProbeFacts } from "../generated/ProbeFacts.js";
import type { TrailFacts } from "../generated/TrailFacts.js";
import type { DocumentFacts } from "./page/collect.js";

/** The facts of a tab that shows nothing which can be read. */
export const emptyFacts = (): ProbeFacts => ({
  probe: 1,
  title: "",
  text: "",
  textLength: 0,
  links: 0,
  fields: 0,
  scriptFiles: 0,
  incomplete: true,
  resources: [],
  scripts: [],
  marks: [],
});

/** What src/read/report.rs reads beside the facts that detection takes. */
export interface FormsReport {
  forms?: FormFacts[];
  trail?: TrailFacts;
}

/** Leaves out what only the reader needs. */
export function toReport({ hasCaptcha, hosts, servedFrom, ...facts }: DocumentFacts, more?: FormsReport): ProbeFacts {
  return { ...facts, ...more };
}
