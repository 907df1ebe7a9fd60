// Finds where in a value its reader stopped, since serde's errors don't say.

export class ReadLog {
  /** The path of the value that was read last. */
  #last = "";
  /** Each field that was asked for and is not there, with its object's path. */
  #absent = [];

  /** Gives the same plain data, and notes each reading of it. */
  watch(value, path = "") {
    if (typeof value !== "object" || value === null) return value;
    let [isListed, isRefused] = [false, false];
    return new Proxy(value, {
      get: (target, key) => {
        const isList = Array.isArray(target);
        if (isRefused || typeof key === "symbol" || (isList && key === "length")) return target[key];
        const inner = isList ? `${path}[${key}]` : `${path}${path && "."}${key}`;
        // A map's entries are all taken before any of them is read.
        this.#last = isListed ? path : inner;
        if (!(key in target)) this.#absent.push([key, path]);
        return this.watch(target[key], inner);
      },
      ownKeys: (target) => {
        isListed = true;
        return Reflect.ownKeys(target);
      },
      // The reader asks for the class of a value that it can't use, and then reads it only to describe it.
      getPrototypeOf: (target) => {
        isRefused = true;
        return Reflect.getPrototypeOf(target);
      },
    });
  }

  /** A field is found to be missing only when all of its object has been read. */
  pathOfFault(missingField) {
    if (missingField === undefined) return this.#last;
    return this.#absent.findLast(([key, path]) => key === missingField && this.#last.startsWith(path))?.[1] ?? "";
  }
}
