/** A parsed `when` clause. It is given a way to ask whether a context name holds. */
export type Condition = (holds: (name: string) => boolean) => boolean;

const NAME = /^[A-Za-z_][\w.-]*$/;

/** Reads names joined by `!`, `&&`, `||` and parentheses. Undefined if the text is anything else. */
export function parseWhen(text: string): Condition | undefined {
  const tokens = text.match(/&&|\|\||[\w.-]+|\S/g) ?? [];
  let at = 0;
  let valid = true;
  const take = (token: string): boolean => tokens[at] === token && ++at > 0;

  const joined = (operator: "&&" | "||", operand: () => Condition): Condition => {
    const parts = [operand()];
    while (take(operator)) parts.push(operand());
    return (holds) => parts[operator === "&&" ? "every" : "some"]((part) => part(holds));
  };
  const either = (): Condition => joined("||", () => joined("&&", single));
  const single = (): Condition => {
    if (take("!")) {
      const inner = single();
      return (holds) => !inner(holds);
    }
    if (take("(")) {
      const inner = either();
      valid &&= take(")");
      return inner;
    }
    const name = tokens[at++] ?? "";
    valid &&= NAME.test(name);
    return (holds) => name === "true" || holds(name);
  };

  const condition = either();
  return valid && at === tokens.length ? condition : undefined;
}

/** Above this, trying every combination would be slow, and the clauses are taken to overlap. */
const MOST_NAMES = 12;

/** Whether some state of the app satisfies both clauses, taking the names to be independent. */
export function canBothHold(first: string | undefined, second: string | undefined): boolean {
  const text = `(${first ?? "true"}) && (${second ?? "true"})`;
  const names = [...new Set(text.match(/[\w.-]+/g))].filter((name) => name !== "false");
  const both = parseWhen(text);
  if (!both || names.length > MOST_NAMES) return both !== undefined;
  return Array.from({ length: 2 ** names.length }).some((_, state) =>
    both((name) => names.includes(name) && ((state >> names.indexOf(name)) & 1) === 1),
  );
}
