export interface OnDemand<Service> {
  (): Promise<Service>;
  /** Undefined if nothing has asked for it, so that a shutdown loads nothing. */
  ifLoaded(): Promise<Service> | undefined;
}

/** A service that is loaded once, when it is first asked for. */
export function onDemand<Service>(load: () => Promise<Service>): OnDemand<Service> {
  let loaded: Promise<Service> | undefined;
  return Object.assign(() => (loaded ??= load()), { ifLoaded: () => loaded });
}
