/** The titles of the commands that judge a thread's work, send it back, undo it or land it, by id. */
export const REVIEW_STEPS = {
  "review.sendComments": "Send review comments…",
  "review.commit": "Commit changes…",
  "review.update": "Update from the base",
  "review.rebase": "Update from the base by rebase",
  "review.base": "Change the base…",
  "review.conflicts": "Resolve conflicts…",
  "review.merge": "Merge into the base…",
  "review.queue": "Add to the landing queue…",
  "review.opinion": "Ask for a second opinion…",
  "check.run": "Run the check",
  "check.fix": "Fix until the check passes",
  "review.push": "Push the branch",
  "review.pullRequest": "Open a pull request…",
  "review.undo": "Undo the last turn…",
  "review.redo": "Redo the last undo or rewind",
} as const;

export type ReviewStep = keyof typeof REVIEW_STEPS;
