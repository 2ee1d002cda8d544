import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { execa } from "execa";
import { findNginx } from "../../scripts/nginx.js";
import { ROOT } from "./bridge.ts";
import { freePort } from "./wire.ts";

// The tests run the very configuration that the manual gives.
const [, DOCUMENTED] = /```nginx\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/environments.md"), "utf8"));

/** Starts the bridge behind a real nginx with TLS, at `/tools/wb/`. With `strip`, nginx cuts that prefix off. */
export async function behindNginx(bridge, { strip = false } = {}) {
  const folder = bridge.writeFolder("nginx");
  const port = await freePort();
  const url = `https://workbench.test:${port}/tools/wb`;
  await bridge.start("--public-url", url);
  const key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem";
  await execa("openssl", `req -x509 ${key} -out cert.pem -subj /CN=workbench.test`.split(" "), {
    cwd: folder,
  });
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (kind) => `${kind}_temp_path ${kind};`,
  );
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; error_log stderr;
    events {}
    http {
      access_log access.log;
      ${temporary.join("\n")}
      server {
        listen 127.0.0.1:${port} ssl;
        ssl_certificate cert.pem;
        ssl_certificate_key key.pem;
        location / { return 404; }
        ${DOCUMENTED.replace(":4747", `:${bridge.port}${strip ? "/" : ""}`)}
      }
    }`,
  );
  const child = spawn(findNginx(), ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], {
    stdio: ["ignore", "ignore", "inherit"],
    env: {},
  });
  const ended = once(child, "exit");
  // It writes this file once it listens.
  await expect.poll(() => existsSync(join(folder, "nginx.pid"))).toBe(true);
  return {
    url,
    log: () => readFileSync(join(folder, "access.log"), "utf8"),
    stop: () => child.kill("SIGKILL") && ended,
  };
}
