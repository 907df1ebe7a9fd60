import { format } from "node:util";

/** Collects what goes to `console.error` during a test. `first` resolves when something does. */
export function watchTerminal(t) {
  const notices = [];
  const first = new Promise((resolve) => {
    t.mock.method(console, "error", (...args) => resolve(notices.push(format(...args))));
  });
  return { notices, first };
}

/** The start of curl's progress meter. What curl prints next follows on its last line. */
export const METER = `  % Total    % Received % Xferd  Average Speed   Time    Time     Time  Current
                                 Dload  Upload   Total   Spent    Left  Speed
\r  0     0    0     0    0     0      0      0 --:--:-- --:--:-- --:--:--     0\
\r100 12.5k  100 12.5k    0     0   113k      0  0:00:01  0:00:01 --:--:--  114k`;
