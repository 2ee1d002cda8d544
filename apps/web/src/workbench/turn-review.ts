import { createContext, useContext } from "solid-js";

/** What a turn's footer can ask of the review, which draws on the timeline and so cannot be called from it. */
export type TurnReview = Record<"show" | "undo" | "redo", (turn: number) => unknown>;

export const TurnReviewContext = createContext<TurnReview>();

export const useTurnReview = (): TurnReview | undefined => useContext(TurnReviewContext);
