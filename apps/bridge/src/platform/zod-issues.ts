import type { ZodError } from "zod";

export function describeIssues(error: ZodError): string {
  return error.issues
    .map(({ path, message }) => (path.length ? `${path.join(".")}: ${message}` : message))
    .join("\n");
}
