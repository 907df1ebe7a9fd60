import { words } from "../../pkg-template/replay/words.js";

export { duration, listed, words } from "../../pkg-template/replay/words.js";

export const sentence = (name: string) => words(name).replace(/^./, (letter) => letter.toUpperCase());

export const count = (n: number, noun: string) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
