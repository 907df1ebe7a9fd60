// The only code that touches a value from outside. What serde-wasm-bindgen reads is a copy made here, so no getter,
// proxy, cycle or huge string can throw through WebAssembly, which would leak its stack, or keep it busy.

const MAX_TEXT = 8192;
/** Values, and text in units of 64 characters. A shared object counts each time that it is met. */
const MAX_VALUES = 1_000_000;
const MAX_DEPTH = 64;
/** Stands for whatever is there and isn't data. No type accepts it. */
const OPAQUE = Symbol("opaque");

export function field(object, key) {
  try {
    return typeof object === "object" ? object?.[key] : undefined;
  } catch {
    return OPAQUE;
  }
}

export function items(list, limit) {
  try {
    const { length } = list;
    return Array.isArray(list) && length <= limit ? Array.from({ length }, (_, at) => field(list, at)) : undefined;
  } catch {
    return undefined;
  }
}

/** An instance's getters and methods are on its prototypes. */
function keysOf(object) {
  const keys = Object.keys(object);
  let parent = Object.getPrototypeOf(object);
  for (let depth = 0; parent && parent !== Object.prototype && depth < MAX_DEPTH; depth++) {
    for (const key of Object.getOwnPropertyNames(parent)) keys.push(key);
    parent = Object.getPrototypeOf(parent);
  }
  return keys;
}

/** A list's length, an object's keys, or nothing for what can't be looked into. */
function outline(object) {
  try {
    if (Array.isArray(object)) return object.length >>> 0;
    return ArrayBuffer.isView(object) ? undefined : keysOf(object);
  } catch {
    return undefined;
  }
}

/** Throws a string if the value is too large or too deep. */
export function guardedCopy(root, isFlat) {
  let budget = MAX_VALUES;
  function spend(values) {
    budget -= values;
    if (budget < 0) throw "it is too large";
  }

  function copy(value, depth) {
    if (typeof value === "string") {
      const text = value.length > MAX_TEXT ? value.slice(0, MAX_TEXT) : value;
      spend(text.length >> 6);
      return text;
    }
    if (value === undefined || value === null) return undefined;
    if (typeof value === "boolean" || Number.isFinite(value)) return value;
    if (typeof value !== "object" || (isFlat && depth > 0)) return OPAQUE;
    if (depth >= MAX_DEPTH) throw "it is nested too deeply";

    const shape = outline(value);
    if (shape === undefined) return OPAQUE;
    spend(shape.length ?? shape);
    if (typeof shape === "number") return Array.from({ length: shape }, (_, at) => copy(field(value, at), depth + 1));
    const fields = {};
    for (const key of shape) {
      const item = key === "__proto__" ? undefined : copy(field(value, key), depth + 1);
      if (item !== undefined) fields[key] = item;
    }
    return fields;
  }
  return copy(root, 0);
}
