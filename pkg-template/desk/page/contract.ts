// What the agent's side and the guard in each of the tab's documents say to each other. Boxes are in that document's viewport.

import type { Box } from "../../contracts.js";
import type { Prompt } from "../../generated/Prompt.js";
import type { Point } from "../../target.js";
import type { Choices, Refusal } from "../protocol.js";

/** What a person may operate in one document. */
export type Scope =
  /** Everything. */
  | "tab"
  /** Everything but password and payment fields. */
  | "document"
  /** The inside of a widget's frame: the same, and no links. */
  | "widget"
  /** The inside of a frame that covers the captcha: the buttons that dismiss it. */
  | "cover"
  /** One form's captcha. */
  | "form";

/** Knows a form again after it has been redrawn or loaded anew. */
export interface FormId {
  action: string;
  /** The names of the fields that the agent had filled. */
  filled: string[];
  /** The names of its further challenge questions, which may come back with the person's answers in them. */
  questions: string[];
  /** Names the button that the agent is about to press. */
  button?: string;
  /** The control that the gate took for the captcha, if only the words around it say so. */
  prompt?: Pick<Prompt, "answer" | "name">;
}

export interface Brief {
  scope: Scope;
  form?: FormId;
}

/** Of all that a tab's documents offer, the viewer frames the one with the highest rank. */
export const RANK = { guess: 0, largeFrame: 1, captcha: 2, puzzle: 3, insidePuzzle: 4, cover: 5, insideCover: 6 };

export interface Subject {
  box: Box;
  rank: number;
}

/** Where a frame's document lies in the one around it. */
export interface Placement extends Point {
  scale: number;
}

export interface ChildFrame {
  id: string;
  scope: Scope;
  placement: Placement;
  /** The least rank of what its document offers. Without one, it is framed whole or not at all. */
  leastRank?: number;
}

export interface Survey {
  /** The brief's form is here, with its captcha. */
  hasCaptcha: boolean;
  subject?: Subject;
  /** Where a drag is meant for the page. */
  grips: Box[];
  /** What can be operated, in the scope `form`. */
  reach: Box[];
  /** The text fields that take keys. */
  fields: Box[];
  frames: ChildFrame[];
  scroll: Point;
  view: Box;
  isLoaded: boolean;
  takesTouch: boolean;
}

export type Ruling =
  | { kind: "allow" }
  | { kind: "refuse"; why: Refusal }
  /** A `<select>`, whose menu is in no picture. */
  | { kind: "choose"; choices: Choices }
  /** That frame's document decides. */
  | { kind: "frame"; id: string; scope: Scope; point?: Point }
  /** The focus may be in a closed shadow root, which only the browser can open. */
  | { kind: "closed" };
