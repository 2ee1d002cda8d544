export type * from "#contract/shared";
