import { Component, type ReactNode, Suspense } from "react";

interface BoundaryProps {
  children: ReactNode;
  fallback(error: unknown, retry: () => void): ReactNode;
  onError?(error: unknown): void;
}

interface BoundaryState {
  failure: { error: unknown } | null;
}

/** Keeps a throw in a plugin's component to that component. */
export class Boundary extends Component<BoundaryProps, BoundaryState> {
  override state: BoundaryState = { failure: null };

  static getDerivedStateFromError(error: unknown): BoundaryState {
    return { failure: { error } };
  }

  override componentDidCatch(error: unknown): void {
    this.props.onError?.(error);
  }

  override render(): ReactNode {
    const { failure } = this.state;
    if (failure) return this.props.fallback(failure.error, () => this.setState({ failure: null }));
    return <Suspense>{this.props.children}</Suspense>;
  }
}
