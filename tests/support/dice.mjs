/** A seeded die: `roll(sides)` gives a whole number below `sides`. */
export function dice(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  return (sides) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * sides);
  };
}

export const pick = (roll, choices) => choices[roll(choices.length)];
