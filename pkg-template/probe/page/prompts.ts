// Reads what stands around each control that could answer a site's own captcha. The core decides whether it does.
// src/detect/html/prompts.rs takes the same steps in markup.

import type { Picture } from "../../generated/Picture.js";
import type { Plan } from "../../generated/Plan.js";
import type { Prompt } from "../../generated/Prompt.js";
import { ancestorsOf, call, formOf, get, isDisplayed, matches, precedes, type Root, rectOf, select } from "./dom.js";

const TEXT_INPUT = "input:is(:not([type]),[type=text i],[type=input i],[type=tel i],[type=number i])";
/** reCAPTCHA and hCaptcha keep their tokens in text areas. */
export const TEXT_FIELD = `:is(${TEXT_INPUT},textarea:not([name$=captcha-response])):not([readonly])`;
const CHOICE = "select,input[type=radio i]";
const BUTTON = "button,input:is([type=submit i],[type=button i],[type=image i])";
const FIELD = `:is(input,select,textarea):not(${BUTTON},[type=hidden i],[type=reset i],[type=range i])`;
/** An address may hold a whole picture. */
const MAX_NAME = 160;

/** A control's own part of its form, and the prompt that it makes. */
export interface Prompted {
  /** The control, or for a gesture the element around it. */
  element: Element;
  prompt: Prompt;
  picture?: Element;
}

const isElement = (node: Node): node is Element => get(node, "nodeType") === 1;

const attributes = (element: Element, names: string) =>
  names.split(" ").flatMap((name) => call(element, "getAttribute", name)?.slice(0, MAX_NAME) || []);

/** The elements around it, up to its form. */
function around(element: Element): Element[] {
  const ancestors = ancestorsOf(element).slice(1);
  return ancestors.slice(
    0,
    Math.max(
      0,
      ancestors.findIndex((at) => matches(at, "form,body,html")),
    ),
  );
}

function takeWhile<T>(items: T[], test: (item: T) => boolean): T[] {
  const end = items.findIndex((item) => !test(item));
  return end < 0 ? items : items.slice(0, end);
}

/** Radio buttons of one name are one field, and a vendor's widget is no part of any field's prompt. */
function fieldsIn(root: Root, plan: Plan): Element[] {
  const all = select<HTMLInputElement>(root, `${FIELD},iframe,[data-sitekey],${plan.widgets},${plan.placeholders}`);
  const isRepeat = (at: number) => matches(all[at] as Element, "[type=radio]") && all[at]?.name === all[at - 1]?.name;
  return all.slice(0, plan.limits.maxControls).filter((field, at) => !isRepeat(at) && isDisplayed(field));
}

/** `fields` are those that are nearest to the control. */
function promptOf(control: Element, answer: Prompt["answer"], fields: Element[], plan: Plan): Prompted {
  const { promptText, promptNodes, groupSize, minPictureWidth, minPictureHeight } = plan.limits;
  const fieldsInside = (node: Node) => fields.filter((field) => call(node, "contains", field)).length;

  /** What shows in these nodes. It stops as soon as that is too much for a prompt. */
  function read(nodes: Node[]) {
    const seen = { text: "", classes: "", pictures: [] as Element[], isLittle: true };
    const pending = [...nodes].reverse();
    for (let node = pending.pop(), count = 0; node && seen.isLittle; node = pending.pop()) {
      if (get(node, "nodeType") === 3) {
        const words = (node as Text).data.trim().replace(/\s+/g, " ");
        if (words) seen.text += `\n${words.slice(0, promptText + 1)}`;
      } else if (isElement(node) && isDisplayed(node)) {
        seen.classes += ` ${attributes(node, "id class").join(" ")}`;
        if (matches(node, "[data-captcha]")) seen.classes += " data-captcha";
        const size = matches(node, "img,svg,canvas,pre,[style*=url]") && rectOf(node);
        if (size && size.width >= minPictureWidth && size.height >= minPictureHeight) seen.pictures.push(node);
        if (!matches(node, "svg,select,textarea"))
          pending.push(...[...get(node, "childNodes")].slice(0, promptNodes).reverse());
      }
      seen.isLittle = ++count < promptNodes && seen.text.replace(/\s/g, "").length <= promptText;
    }
    return seen;
  }

  /** The node and its siblings in one direction, until a field or too much text. */
  function untilField(first: Node | null, step: "nextSibling" | "previousSibling"): Node[] {
    const nodes: Node[] = [];
    for (let node = first, length = 0; node && nodes.length < promptNodes; node = get(node, step)) {
      if (isElement(node) && fieldsInside(node) > 0) break;
      const { text, isLittle } = read([node]);
      length += text.replace(/\s/g, "").length;
      if (!isLittle || length > promptText) break;
      nodes.push(node);
    }
    return nodes;
  }

  function describePicture(picture: Element, follows: boolean): Picture {
    const { width, height } = rectOf(picture);
    const name = attributes(picture, "alt aria-label title id class src").join(" ").split(";base64")[0] ?? "";
    return { name, width: Math.round(width), height: Math.round(height), follows };
  }

  const own = fieldsInside(control);
  const wrappers = takeWhile(around(control), (at) => fieldsInside(at) === own && read([at]).isLittle);
  const wrapper = wrappers.at(-1) ?? control;
  const parts = [...untilField(get(wrapper, "previousSibling"), "previousSibling").reverse(), wrapper].map((node) =>
    read([node]),
  );
  const inside = parts.flatMap(({ pictures }) => pictures);
  const after = inside[0] || answer !== "typing" ? [] : untilField(get(wrapper, "nextSibling"), "nextSibling");
  const pictures = inside[0] ? inside : read(after).pictures;
  // Of a picture and the icon that renews it, the picture comes first.
  const picture = pictures.find((one) => matches(one, plan.pictures.join())) ?? pictures[0];
  const groups = takeWhile(around(wrapper).slice(0, groupSize), (at) => fieldsInside(at) <= groupSize);
  const { labels, defaultValue, defaultChecked, selectedIndex, type } = control as HTMLInputElement & {
    selectedIndex: number;
  };
  const prompt: Prompt = {
    answer,
    name: attributes(control, answer === "gesture" ? "name id type role" : "name id autocomplete").join(" "),
    classes: parts.map(({ classes }) => classes).join(" "),
    groups: groups.flatMap((at) => attributes(at, "id class")).join(" "),
    text: attributes(control, "placeholder aria-label title").join("\n") + parts.map(({ text }) => text).join(""),
    heading: groups.map((at) => read(untilField(get(at, "firstChild"), "nextSibling")).text).join(""),
    picture: picture && describePicture(picture, !inside[0]),
    prefilled:
      answer === "typing"
        ? defaultValue !== ""
        : defaultChecked || (selectedIndex > 0 && select(control, "[selected]").length > 0),
    multiline: type === "textarea",
    submits: type === "submit" && formOf(control) ? read([control]).text : undefined,
  };
  const ids = attributes(control, "aria-labelledby aria-describedby").flatMap((list) => list.split(" "));
  const described = ids.flatMap((id) => call(call(control, "getRootNode") as Document, "getElementById", id) ?? []);
  const label = read([...(labels ?? []), ...described]).text;
  if (!prompt.text.includes(label)) prompt.text += label;
  // The parts of one slider are one captcha, so each is marked by the element around them all.
  const hasNoOtherButton = (at: Element) => select(at, BUTTON).every((button) => button === control);
  const element = answer === "gesture" ? (takeWhile(wrappers, hasNoOtherButton).pop() ?? control) : control;
  return { element, prompt, picture };
}

function hasAny(hints: string[], text: string): boolean {
  const words = ` ${text} `.toLowerCase().replace(/\s/g, " ").replace(/ı/g, "i");
  return hints.some((hint) => words.includes(hint));
}

function isHinted({ name, classes, groups, text, heading, picture }: Prompt, plan: Plan): boolean {
  const words = [name, classes, groups, text, heading, picture?.name].join(" ");
  return (
    hasAny(plan.hints, words) || ((picture !== undefined || /[\d?？=]/.test(text)) && hasAny(plan.weakHints, words))
  );
}

/** Pages are full of buttons, so a handle is read only if its form or its surroundings have a hint. */
function createHandleFilter(root: Root, plan: Plan) {
  let scope: Element | undefined;
  let hasHint = false;
  return (handle: Element): boolean => {
    const own = formOf(handle) ?? (root as Document).body;
    if (own && own !== scope) hasHint = hasAny(plan.hints, get(own as HTMLElement, "innerText"));
    scope = own;
    const classes = () =>
      [handle, ...around(handle).slice(0, plan.limits.groupSize)].map((at) => attributes(at, "id class"));
    return isDisplayed(handle) && (hasHint || hasAny(plan.hints, `${classes()}`));
  };
}

/** The prompts with a hint of a captcha. Handles outside forms count only on a short page. */
export function findPrompts(root: Root, plan: Plan, isShort: boolean): Prompted[] {
  const controls = select(root, `${TEXT_FIELD},${CHOICE},${isShort ? "" : "form "}:is(${plan.handles})`);
  if (!controls[0]) return [];
  const fields = fieldsIn(root, plan);
  const isWorthReading = createHandleFilter(root, plan);
  const reach = plan.limits.groupSize + 1;
  let next = 0;
  const found: Prompted[] = [];
  let followsOne = false;
  for (const control of controls.slice(0, plan.limits.maxPrompts)) {
    const answer = matches(control, TEXT_FIELD) ? "typing" : matches(control, CHOICE) ? "choosing" : "gesture";
    while (next < fields.length && precedes(fields[next] as Element, control)) next++;
    const isUsable = answer === "gesture" ? isWorthReading(control) : fields[next] === control;
    if (!isUsable || matches(control, `:disabled,${plan.searchBoxes}`)) continue;
    const prompted = promptOf(control, answer, fields.slice(Math.max(0, next - reach), next + reach), plan);
    // Only the first of several questions may say what they are for.
    const goesOn: boolean =
      answer === "typing" &&
      ((followsOne && prompted.prompt.text.includes("?")) || matches(control, plan.tokens.join()));
    const isReported: boolean = goesOn || isHinted(prompted.prompt, plan);
    if (answer === "typing") followsOne = isReported;
    if (isReported && found.every(({ element }) => element !== prompted.element)) found.push(prompted);
  }
  return found;
}
