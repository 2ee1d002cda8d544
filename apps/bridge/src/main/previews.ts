import { PreviewGateway } from "../api/preview/gateway.ts";
import { Previews } from "../features/preview/previews.ts";
import type { Address } from "../platform/address.ts";
import type { Config } from "../platform/config.ts";
import type { Access } from "../records/sessions/access.ts";
import type { Threads } from "../records/threads/threads.ts";
import type { Ports } from "../runtime/ports.ts";
import type { Sandboxes } from "../runtime/sandbox/sandboxes.ts";

export interface PreviewServices {
  gateway: PreviewGateway;
  previews: Previews;
}

export function createPreviews(
  access: Access,
  address: Address,
  config: Config,
  ports: Ports,
  sandboxes: Sandboxes,
  threads: Threads,
): PreviewServices {
  const previews = new Previews(access, address, ports, sandboxes, threads);
  return { previews, gateway: new PreviewGateway(address, config, previews) };
}
