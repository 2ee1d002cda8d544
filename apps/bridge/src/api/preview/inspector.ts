import { Transform } from "node:stream";
import { KiB } from "@trestle/protocol/limits";
import { PREVIEW_PREFIX } from "@trestle/protocol/preview";

export const INSPECTOR_PATH = `${PREVIEW_PREFIX}inspector.js`;
export const INSPECTOR_FILE = "packages/preview-inspector/dist/inspector.js";

const TAG = `<script src="${INSPECTOR_PATH}"></script>`;
const COMMENT_OR_TAG = /<!--.*?(?:-->|$)|<[a-z]/gis;
const SEARCHED_BYTES = 64 * KiB;

/** Puts the inspector before a page's first element: after its doctype, and ahead of every script that could fail. */
export function addInspector(): Transform {
  let held: Buffer | null = Buffer.alloc(0);
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      if (!held) return done(null, chunk);
      const start = Buffer.concat([held, chunk]);
      const found = [...start.toString("latin1", 0, SEARCHED_BYTES).matchAll(COMMENT_OR_TAG)];
      const at = found.find(([text]) => !text.startsWith("<!"))?.index;
      held = at === undefined && start.length < SEARCHED_BYTES ? start : null;
      if (held) return done();
      done(
        null,
        at === undefined
          ? start
          : Buffer.concat([start.subarray(0, at), Buffer.from(TAG), start.subarray(at)]),
      );
    },
    flush: (done) => done(null, held),
  });
}
