/** Picks the one sentence with which an answer of `why` is led. */

const CANDIDATE = /^(\S+): (refused|passed over|not reached|nothing below it.*?)(?:: (.*))?$/u;

/** What a selection held against the state at `path`, or against one that holds it. */
function objection(lines: string[], path: string): string | undefined {
  for (const line of lines) {
    const [, state = "", verdict = "", reason] = CANDIDATE.exec(line) ?? [];
    if (!state || !`${path}.`.startsWith(`${state}.`)) continue;
    if (verdict.startsWith("nothing")) return `nothing below ${state} could be selected`;
    return `${state === path ? "it" : state} was ${verdict}${reason ? `: ${reason}` : ""}`;
  }
  return undefined;
}

/** An answer about every layer is led by what it says of `layer`. */
export function leadOf(answer: string, layer: string): string {
  const lines = answer.split("\n");
  const [head = "", ...rest] = lines.map((line) => line.trim());
  const [, path, negation] = /^(\S+) is (not )?active/u.exec(head) ?? [];
  if (path && negation) {
    const cause = rest.find((line) => / is (cooling down|disabled)/u.test(line));
    const reason = objection(rest, path) ?? cause ?? rest[0];
    return reason ? `${path} is not active: ${reason}` : head;
  }
  if (path) return rest[0] ? `${head}: ${rest[0]}` : head;
  if (head.endsWith(":")) return `${head} ${rest[0] ?? ""}`;
  return lines.find((line) => line.startsWith(`${layer}: `)) ?? head;
}
