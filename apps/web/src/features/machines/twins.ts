import type { Project } from "@trestle/protocol/project";
import { createMemo, mapArray } from "solid-js";
import type { Environment } from "../../client/environment.ts";
import { ownedEnvironments } from "../../client/environments.ts";
import { createQuery } from "../../client/query.tsx";

export interface Twins {
  /** The projects of an environment that are the same repository as this one. Undefined until both have answered. */
  of(projectId: string | undefined, environment: Environment): Project[] | undefined;
  isRepository(projectId: string | undefined): boolean;
}

export function createTwins(): Twins {
  const queries = createMemo(
    mapArray(ownedEnvironments, (environment) => {
      const paths = createMemo(() =>
        environment.projects
          .rows()
          .map(({ path }) => path)
          .join(),
      );
      const marks = createQuery(() => {
        paths();
        return environment.api.projects.marks.query();
      }, environment);
      return { environment, marks };
    }),
  );
  const marksOf = (id: string | undefined): string[] | undefined =>
    queries()
      .flatMap(({ marks }) => marks.value() ?? [])
      .find(({ projectId }) => projectId === id)?.marks;
  return {
    isRepository: (id) => Boolean(marksOf(id)?.length),
    of(id, environment) {
      const [wanted, theirs] = [
        marksOf(id),
        queries()
          .find((each) => each.environment === environment)
          ?.marks.value(),
      ];
      return (
        wanted &&
        theirs?.flatMap(
          ({ projectId, marks }) =>
            (marks.some((mark) => wanted.includes(mark)) && environment.projects.find(projectId)) || [],
        )
      );
    },
  };
}
