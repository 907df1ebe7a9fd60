// Prints a line of JSON for each test: its errors, and its own steps with their source lines.
import { basename } from "node:path";

const lineOf = ({ location }) => location && `${basename(location.file)}:${location.line}`;
const describeStep = (step) => [step.title, lineOf(step), step.error?.message, ...step.steps.map(describeStep)];

export default class StepsReporter {
  onTestEnd({ title }, { steps, errors }) {
    const own = steps.filter(({ category }) => category !== "hook").map(describeStep);
    console.log(JSON.stringify({ title, steps: own, errors: errors.map((error) => [error.message, lineOf(error)]) }));
  }

  onError({ message }) {
    console.error(message);
  }
}
