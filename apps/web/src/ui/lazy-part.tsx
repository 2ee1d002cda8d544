import { type Component, ErrorBoundary, type JSX, lazy } from "solid-js";

/**
 * A lazy component of the window, which has no page around it to show a failure. While its code cannot be fetched it
 * is left out, and `resetErrorBoundaries` tries again.
 */
export function lazyPart<Props extends object>(
  load: () => Promise<{ default: Component<Props> }>,
): Component<Props> {
  const Part = lazy(load);
  const leaveOut = (error: unknown): JSX.Element => void console.error(error);
  return (props) => (
    <ErrorBoundary fallback={leaveOut}>
      <Part {...props} />
    </ErrorBoundary>
  );
}
