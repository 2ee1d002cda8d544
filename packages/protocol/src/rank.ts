/** A place in a list between two neighbours, either of which may be missing. */
export function rankBetween(above: number | undefined, below: number | undefined): number {
  if (above === undefined) return (below ?? 1) - 1;
  return below === undefined ? above + 1 : (above + below) / 2;
}
