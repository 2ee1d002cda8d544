import { readFileSync } from "node:fs";

export const pss = (pid) =>
  Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))[1]) / 1024;
export const childrenOf = (pid) =>
  readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
export const pssWithChildren = (pid) =>
  childrenOf(pid).reduce((sum, child) => sum + pssWithChildren(child), pss(pid));
