import { readFile } from "node:fs/promises";
import { Agent, type IncomingMessage, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { type Duplex, PassThrough, pipeline } from "node:stream";
import { PREVIEW_PREFIX } from "@trestle/protocol/preview";
import { Refusal } from "@trestle/protocol/refusal";
import { LOOPBACK } from "@trestle/system/loopback";
import { createProxyServer, type ProxyServer } from "httpxy";
import type { Pass, Previews, Ticket } from "../../features/preview/previews.ts";
import { type Address, nameIn } from "../../platform/address.ts";
import type { Config } from "../../platform/config.ts";
import { installedPath } from "../../platform/installation.ts";
import type { OriginsApart } from "../http/origins-apart.ts";
import {
  adaptResponse,
  disguiseRequest,
  isFromAnotherPage,
  isNavigation,
  passCookie,
  passSecrets,
} from "./headers.ts";
import { addInspector, INSPECTOR_FILE, INSPECTOR_PATH } from "./inspector.ts";
import { OwnPorts } from "./own-ports.ts";

const ENTRANCE = `${PREVIEW_PREFIX}enter?ticket=`;
const MOST_LISTENERS = 20;
const NO_PASS =
  "This preview is not open to this browser. Open it again from Trestle, since each link works once. If you see this in the Preview panel, the browser keeps no cookies for it there: choose Open in a tab.";

/** Its connections come from the pass, and are kept, since each costs a round trip to the other machine. */
class TunnelAgent extends Agent {
  constructor(private readonly reach: () => Promise<Duplex>) {
    super({ keepAlive: true, timeout: 4000 });
  }

  override createConnection(_: unknown, done?: (error: Error | null, connection: Duplex) => void): undefined {
    this.reach().then(
      (connection) => done?.(null, connection),
      (error: Error) => done?.(error, new PassThrough()),
    );
  }
}

/** Passes requests on a preview's origin to the thread's server, and to nothing else. */
export class PreviewGateway implements OriginsApart {
  private readonly agent = new Agent(LOOPBACK);
  private readonly tunnelAgents = new WeakMap<Pass, Agent>();
  private readonly ownPorts: OwnPorts;
  /** Behind a proxy or a tunnel, a request does not tell the address that the browser used. */
  private readonly origins = new WeakMap<Pass, Map<string, URL>>();

  constructor(
    private readonly address: Address,
    config: Config,
    private readonly previews: Previews,
  ) {
    this.ownPorts = new OwnPorts(config, address.host, previews.ownPorts, this);
  }

  /** A link that works once. `seenAs` is the bridge's address as the browser has it. */
  async link({ pass, ticket }: Ticket, seenAs: string): Promise<string> {
    if (pass.reach && !this.tunnelAgents.has(pass)) this.tunnelAgents.set(pass, new TunnelAgent(pass.reach));
    const origin = new URL(new URL(seenAs).origin);
    const apart = this.address.hostApart(pass.label, origin);
    if (apart) origin.hostname = apart;
    else if (origin.protocol === "https:" && !this.ownPorts.areConfigured)
      throw new Refusal(
        "PRECONDITION_FAILED",
        'Behind HTTPS, a preview needs an address of its own that your proxy serves too. Set "wildcard_domain" or "preview_ports" in config.json.',
      );
    else origin.port = String(await this.ownPorts.portFor(pass.label));
    this.origins.set(pass, (this.origins.get(pass) ?? new Map()).set(origin.hostname, origin));
    return origin.origin + ENTRANCE + ticket;
  }

  answer(label: string, request: IncomingMessage, response: ServerResponse): void {
    const { url = "", headers } = request;
    if (url.startsWith(ENTRANCE))
      return void this.enter(label, url.slice(ENTRANCE.length), request, response);
    const admitted = this.admit(label, request);
    if (!admitted) return void sendText(response, 401, NO_PASS);
    const { pass, origin } = admitted;
    const navigates = isNavigation(headers);
    if (isFromAnotherPage(headers, origin) && !(navigates && headers.origin === undefined))
      return void sendText(response, 403, "Only the preview's own pages may use it.");
    if (url === INSPECTOR_PATH) return void sendInspector(response);
    // The proxy and the pipeline together listen more often than Node expects, and it would warn of a leak.
    endWith(pass, response.setMaxListeners(MOST_LISTENERS));
    this.proxyFor(request, pass, origin)
      .on("proxyRes", (answer: IncomingMessage) => {
        adaptResponse(answer.headers, origin, pass.port);
        const isPage =
          navigates &&
          /^text\/html\b/i.test(answer.headers["content-type"] ?? "") &&
          !answer.headers["content-encoding"];
        if (isPage) delete answer.headers["content-length"];
        for (const name of ["connection", "keep-alive", "transfer-encoding"]) delete answer.headers[name];
        // Node reads some answers that it refuses to write, such as one with the status 099.
        try {
          response.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
        } catch {
          return void response.destroy();
        }
        pipeline([answer, ...(isPage ? [addInspector()] : []), response], () => {});
      })
      .web(request, response)
      .catch(() => {
        if (response.headersSent) return void response.destroy();
        // A page often reloads itself just while its server restarts.
        if (navigates) response.setHeader("refresh", "1");
        sendText(
          response,
          502,
          `Nothing answers HTTP on port ${pass.port}. This page tries again by itself.`,
        );
      });
  }

  upgrade(label: string, request: IncomingMessage, connection: Duplex, head: Buffer): void {
    connection.on("error", () => connection.destroy());
    const admitted = this.admit(label, request);
    if (!admitted || isFromAnotherPage(request.headers, admitted.origin))
      return void connection.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    endWith(admitted.pass, connection);
    this.proxyFor(request, admitted.pass, admitted.origin)
      .on("open", (server: Socket) =>
        connection.destroyed ? server.destroy() : connection.once("close", () => server.destroy()),
      )
      .ws(request, connection as Socket, {}, head)
      .catch(() => connection.destroy());
  }

  close(): void {
    this.previews.endAll();
    this.ownPorts.closeAll();
    this.agent.destroy();
  }

  private enter(label: string, ticket: string, request: IncomingMessage, response: ServerResponse): void {
    const redeemed = this.previews.redeem(label, ticket);
    // A browser that goes back to the link has its pass still.
    const pass = redeemed?.pass ?? this.admit(label, request)?.pass;
    const origin = pass && this.originOf(pass, request);
    if (!pass || !origin) return void sendText(response, 401, NO_PASS);
    response.writeHead(303, {
      location: new URL(origin.origin + (redeemed?.path ?? "/")).href,
      "set-cookie": passCookie(label, pass.secret, origin),
      "cache-control": "no-store",
      "referrer-policy": "no-referrer",
    });
    response.end();
  }

  private admit(label: string, request: IncomingMessage): { pass: Pass; origin: URL } | undefined {
    const pass = this.previews.find(label, passSecrets(request.headers));
    const origin = pass && this.originOf(pass, request);
    return pass && origin && { pass, origin };
  }

  private originOf(pass: Pass, { headers }: IncomingMessage): URL | undefined {
    const known = this.origins.get(pass);
    // A proxy may have put its target's name there.
    return known?.get(nameIn(headers.host)) ?? [...(known?.values() ?? [])].at(-1);
  }

  private proxyFor({ headers }: IncomingMessage, pass: Pass, origin: URL): ProxyServer {
    disguiseRequest(headers, origin, pass.port);
    return createProxyServer({
      target: `http://localhost:${this.previews.targetOf(pass)}`,
      agent: this.tunnelAgents.get(pass) ?? this.agent,
      selfHandleResponse: true,
    });
  }
}

function endWith({ signal }: Pass, stream: ServerResponse | Duplex): void {
  const end = (): void => void stream.destroy();
  signal.addEventListener("abort", end);
  stream.once("close", () => signal.removeEventListener("abort", end));
}

function sendText(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { "content-type": "text/plain; charset=utf-8", "cache-control": "no-store" });
  response.end(text);
}

function sendInspector(response: ServerResponse): Promise<unknown> {
  return readFile(installedPath(INSPECTOR_FILE)).then(
    (script) =>
      response
        .writeHead(200, { "content-type": "text/javascript; charset=utf-8", "cache-control": "no-store" })
        .end(script),
    () => sendText(response, 404, 'Trestle is not built. Run "npm run build".'),
  );
}
