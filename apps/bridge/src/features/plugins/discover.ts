import type { DiscoveredRepository } from "@trestle/protocol/plugin";
import { z } from "zod";
import type { UserPrograms } from "../../runtime/user-programs.ts";
import { ghRows } from "../pulls/gh.ts";

// biome-ignore format: a flag to a line
const SEARCH = [
  "search", "repos",
  "--topic=planeai",
  "--visibility=public",
  "--archived=false",
  "--include-forks=false",
  "--sort=stars",
  "--order=desc",
  "--limit=100",
];

const Row = z.object({
  fullName: z.string(),
  description: z.string().nullable(),
  url: z.string(),
  stargazersCount: z.number(),
});

/** Repositories whose authors have tagged them as plugins. Nothing about them is checked, fetched or kept. */
export async function discover(programs: UserPrograms): Promise<DiscoveredRepository[]> {
  return (await ghRows(programs, SEARCH, Row))
    .filter(({ url }) => url.startsWith("https://"))
    .map(({ fullName, description, url, stargazersCount }) => ({
      name: fullName,
      description: description ?? "",
      url,
      stars: stargazersCount,
    }));
}
