import {
  type Accessor,
  createComputed,
  createContext,
  createSignal,
  type Signal,
  useContext,
} from "solid-js";

/** Where a search result leads. */
export interface SearchHit {
  item: number;
  match: string;
  /** The text on either side, which tells this place from others with the same words. */
  before: string;
  after: string;
}

/** The hit in the item that is being drawn, if it has one. */
export const SearchHitContext = createContext<Accessor<SearchHit | undefined>>(() => undefined);

/** Whether a folded part of an item is open. A hit in the item opens it. */
export function createUnfolded(): Signal<boolean> {
  const hit = useContext(SearchHitContext);
  const [open, setOpen] = createSignal(false);
  createComputed(() => hit() && setOpen(true));
  return [open, setOpen];
}
