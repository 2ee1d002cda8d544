// A program of its own, which `runJob` starts.
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import { queryTranscripts } from "../features/search/transcript-query.ts";
import type { JobAnswer, JobName, JobRequest } from "../platform/jobs.ts";
import { skipLoginShell } from "../platform/login-environment.ts";
import { searchFiles } from "../workspace/files/search.ts";
import { scanFolder } from "../workspace/git/scan.ts";

const JOBS: Record<JobName, (...args: never[]) => unknown> = { queryTranscripts, scanFolder, searchFiles };

async function answerTo({ id, name, args }: JobRequest): Promise<JobAnswer> {
  try {
    return { id, result: await JOBS[name](...(args as never[])) };
  } catch (error) {
    return {
      id,
      failure: { message: messageOf(error), code: error instanceof Refusal ? error.code : undefined },
    };
  }
}

skipLoginShell();
process.on("message", async (request: JobRequest) => process.send?.(await answerTo(request)));
process.on("disconnect", () => process.exit());
