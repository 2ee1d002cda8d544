import { hostname, type NetworkInterfaceInfo, networkInterfaces } from "node:os";
import type { ServeOptions } from "@trestle/protocol/environment";
import { isLoopback } from "@trestle/protocol/pairing-link";
import { Refusal } from "@trestle/protocol/refusal";
import type { Settings } from "./config.ts";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];
const ANY_ADDRESS = ["0.0.0.0", "::"];

const asUrlHost = (host: string): string => (host.includes(":") ? `[${host}]` : host);

export const nameIn = (hostHeader = ""): string => hostHeader.replace(/:\d+$/, "").toLowerCase();

const interfaces = (): NetworkInterfaceInfo[] =>
  Object.values(networkInterfaces()).flatMap((entries) => entries ?? []);

/** Where the bridge listens, and the names that it answers to. */
export class Address {
  readonly host: string;
  /** Empty, or a path with no trailing slash. */
  readonly basePath: string;
  /** The port asked for until the server listens, and then the real one. */
  port: number;
  readonly wildcardDomain: string | undefined;
  private readonly publicOrigin: string | undefined;
  private readonly names: Set<string>;

  constructor(options: ServeOptions, settings: Settings) {
    const publicUrl = options.publicUrl === undefined ? undefined : new URL(options.publicUrl);
    this.host = options.host ?? settings.host;
    this.port = options.port ?? settings.port;
    this.basePath = parseBasePath(options.basePath ?? publicUrl?.pathname ?? "");
    this.publicOrigin = publicUrl?.origin;
    this.wildcardDomain = settings.wildcard_domain;
    const names = [
      ...LOOPBACK_NAMES,
      ...this.ownNames(),
      ...settings.allowed_hosts,
      publicUrl?.hostname ?? [],
    ];
    this.names = new Set(names.flat().map((name) => asUrlHost(name).toLowerCase()));
  }

  /** For programs on this machine. */
  get localUrl(): string {
    const host = ANY_ADDRESS.includes(this.host) ? "127.0.0.1" : asUrlHost(this.host);
    return `http://${host}:${this.port}${this.basePath}`;
  }

  /** For people. */
  get url(): string {
    return this.publicOrigin ? this.publicOrigin + this.basePath : this.localUrl;
  }

  /** For other devices, as far as the bridge can tell. */
  get sharedUrl(): string {
    const outer = interfaces().find(({ internal, family }) => !internal && family === "IPv4");
    if (this.publicOrigin || !ANY_ADDRESS.includes(this.host) || !outer) return this.url;
    return `http://${outer.address}:${this.port}${this.basePath}`;
  }

  warnings(): string[] {
    const published = new URL(this.url);
    const exposed = [
      !isLoopback(asUrlHost(this.host)) && this.host,
      published.protocol === "http:" && !isLoopback(published.hostname) && published.hostname,
    ].find(Boolean);
    if (!exposed) return [];
    return [
      `Warning: Trestle is served over plain HTTP on ${exposed}. Unless that network is encrypted, anyone on it can ` +
        "read a token and run programs as you. An SSH tunnel, a VPN or a reverse proxy with TLS prevents that.",
    ];
  }

  /** Defeats DNS rebinding. The port is not compared, because a tunnel may change it. */
  answersTo(hostHeader: string | undefined): boolean {
    return this.names.has(nameIn(hostHeader));
  }

  /** A host name of its own for code that is not trusted, if a browser that reaches the bridge at `seenAs` can have one. */
  hostApart(label: string, seenAs: URL): string | null {
    const domain = isLoopback(seenAs.hostname) ? "localhost" : this.wildcardDomain;
    return domain ? `${label}.${domain}` : null;
  }

  /** The label of such a name. The bridge answers no API on one. */
  labelApart(hostHeader: string | undefined): string | null {
    const [, label = "", domain] = /^([\w-]+)\.(.+)$/.exec(nameIn(hostHeader)) ?? [];
    const isApart = domain !== undefined && (domain === "localhost" || domain === this.wildcardDomain);
    return isApart && !this.answersTo(hostHeader) ? label : null;
  }

  /** The request's URL below the base path, whether or not a proxy has already cut that off. */
  relative(url: string): string {
    const rest = url.slice(this.basePath.length);
    if (!url.startsWith(this.basePath) || !/^([/?]|$)/.test(rest)) return url;
    return rest.startsWith("/") ? rest : `/${rest}`;
  }

  private ownNames(): string[] {
    if (!ANY_ADDRESS.includes(this.host)) return [this.host];
    return [hostname(), ...interfaces().map((entry) => entry.address)];
  }
}

function parseBasePath(text: string): string {
  const segments = text.split("/").filter(Boolean);
  if (segments.some((segment) => !/^[\w~-][\w.~-]*$/.test(segment))) {
    throw new Refusal(
      "BAD_REQUEST",
      `"${text}" cannot be a base path. Use a plain one, such as /tools/trestle.`,
    );
  }
  return segments.map((segment) => `/${segment}`).join("");
}
