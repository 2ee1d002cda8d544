import { type Destination, LOOPBACK_HOST } from "@trestle/sandbox/protocol";

// biome-ignore format: a line for each kind
export const REGISTRIES = [
  "registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "jsr.io", "npm.jsr.io", "nodejs.org",
  "pypi.org", "files.pythonhosted.org", "conda.anaconda.org", "repo.anaconda.com",
  "crates.io", "index.crates.io", "static.crates.io",
  "proxy.golang.org", "sum.golang.org",
  "repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "services.gradle.org",
  "rubygems.org", "index.rubygems.org", "api.nuget.org", "repo.packagist.org", "repo.hex.pm", "pub.dev",
];

const BASE_URL = /(?:base_?url|endpoint)["']?\s*[:=]\s*["']?(https?:\/\/[^\s"']+)/gi;

/** As a grant names it. A name stands for the web's ports together, and any other port is named apart. */
export function hostOf({ host, port }: Destination): string {
  const name = host.includes(":") ? `[${host.replace(/[[\]]/g, "")}]` : host.toLowerCase().replace(/\.$/, "");
  const isWeb = (port === 80 || port === 443) && !LOOPBACK_HOST.test(`${name}:${port}`);
  return isWeb ? name : `${name}:${port}`;
}

export function hostOfUrl(url: string): string {
  const { hostname, port, protocol } = new URL(url);
  return hostOf({ host: hostname, port: Number(port || (protocol === "https:" ? 443 : 80)) });
}

/** The model services that an agent's settings or variables point it at. */
export const servicesNamedIn = (text: string): string[] =>
  [...text.matchAll(BASE_URL)].flatMap(([, url = ""]) => (URL.canParse(url) ? hostOfUrl(url) : []));

/** Whether a grant covers a host as `hostOf` names it. */
export function covers(grant: string, host: string): boolean {
  const [name = "", port] = grant.split(/:(?=\d+$)/);
  const [wantedName = "", wantedPort] = host.split(/:(?=\d+$)/);
  const isSamePort =
    port === undefined || port === wantedPort || (wantedPort === undefined && port === "443");
  return isSamePort && (name.startsWith("*.") ? wantedName.endsWith(name.slice(1)) : name === wantedName);
}
