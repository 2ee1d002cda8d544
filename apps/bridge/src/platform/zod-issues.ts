import type { ZodError } from "zod";

export function describeIssues(error: ZodError): string {
  return error.issues
    .map((issue) => {
      // The key's own schema says what is wrong with it.
      const { message } = (issue.code === "invalid_key" && issue.issues[0]) || issue;
      return issue.path.length ? `${issue.path.join(".")}: ${message}` : message;
    })
    .join("\n");
}
