import { readImports, sourceFiles } from "./imports.js";

/** @typedef {import("./imports.js").Import} Import */
/** @typedef {{ summary: string, imports: Import[] }} Fault */

/** Each list runs from top to bottom. A file imports only from its own layer or a lower one. */
const LAYERS = {
  "apps/bridge/src/": ["main", "api", "features", "agents", "runtime", "workspace", "records", "platform"],
  "apps/web/src/": ["app", "features", "workbench", "client", "ui"],
  "packages/plugin-host/src/": ["harness", "host", "formats", "operations", "model"],
};

const KEEPER_PROTOCOL = "apps/keeper/src/protocol.ts";

/** @type {Record<string, (link: Import) => boolean>} */
const FORBIDDEN = {
  "The plugin host must not import the SDK": ({ from, to }) =>
    from.startsWith("packages/plugin-host/") && to.startsWith("packages/plugin-sdk/"),
  "The keeper must not import the bridge": ({ from, to }) =>
    from.startsWith("apps/keeper/") && to.startsWith("apps/bridge/"),
  "The keeper shares only its protocol": ({ from, to }) =>
    to.startsWith("apps/keeper/") &&
    to !== KEEPER_PROTOCOL &&
    (from === KEEPER_PROTOCOL || !from.startsWith("apps/keeper/")),
};

/**
 * @param {string} root
 * @returns {Fault[]}
 */
export function findFaults(root) {
  const files = sourceFiles(root);
  const imports = readImports(root, files);
  const forbidden = Object.entries(FORBIDDEN)
    .map(([summary, matches]) => ({ summary, imports: imports.filter(matches) }))
    .filter((fault) => fault.imports.length > 0);
  const misplaced = Object.entries(LAYERS).flatMap(([base, layers]) =>
    layerFaults(base, layers, files, imports),
  );
  // An upward import nearly always closes a circle too, and once is enough to be told of it.
  const reported = new Set([...forbidden, ...misplaced].flatMap((fault) => fault.imports));
  return [...forbidden, ...misplaced, ...circles(imports.filter((link) => !reported.has(link)))];
}

/**
 * @param {string} base
 * @param {string[]} layers
 * @param {string[]} files
 * @param {Import[]} imports
 * @returns {Fault[]}
 */
function layerFaults(base, layers, files, imports) {
  /** @param {string} file */
  const depth = (file) => layers.findIndex((layer) => file.startsWith(`${base}${layer}/`));
  const order = layers.join(" → ");
  const strays = files
    .filter((file) => file.startsWith(base) && depth(file) < 0)
    .map((file) => ({ summary: `${file} is in none of the layers (${order})`, imports: [] }));
  const upward = imports.filter(({ from, to }) => depth(to) >= 0 && depth(to) < depth(from));
  if (upward.length === 0) return strays;
  return [...strays, { summary: `Upward imports in ${base} (${order})`, imports: upward }];
}

/**
 * Each import counts as one between the two siblings that hold its ends: workspaces, folders or files.
 * A circle of files, however they are spread, is then a circle of siblings in the folder that holds them all.
 * @param {Import[]} imports
 * @returns {Fault[]}
 */
function circles(imports) {
  /** @type {Map<string, Map<string, Import[]>>} */
  const graph = new Map();
  for (const link of imports) {
    const [starts, ends] = [holders(link.from), holders(link.to)];
    const fork = starts.findIndex((holder, index) => holder !== ends[index]);
    const [start = link.from, end = link.to] = [starts[fork], ends[fork]];
    const edges = graph.get(start) ?? new Map();
    graph.set(start, edges.set(end, [...(edges.get(end) ?? []), link]));
  }

  /** @type {Map<string, Fault>} */
  const faults = new Map();
  for (const start of [...graph.keys()].sort()) {
    const circle = shortestCircle(graph, start);
    const members = circle?.slice(1).sort().join();
    if (!circle || !members || faults.has(members)) continue;
    faults.set(members, {
      summary: `A circle: ${circle.join(" → ")}`,
      imports: circle.flatMap((node, index) => graph.get(node)?.get(circle[index + 1] ?? "") ?? []),
    });
  }
  return [...faults.values()];
}

/**
 * A file's workspace, each folder below that, and the file itself.
 * @param {string} file
 * @returns {string[]}
 */
function holders(file) {
  const names = file.split("/");
  const paths = names.map((_, index) => names.slice(0, index + 1).join("/"));
  return /^(apps|packages|plugins)\//.test(file) ? paths.slice(1) : paths;
}

/**
 * @param {Map<string, Map<string, unknown>>} graph
 * @param {string} start
 * @returns {string[] | undefined}
 */
function shortestCircle(graph, start) {
  // A map's iterator also visits what is added on the way, which makes this a breadth-first search.
  const routes = new Map([[start, [start]]]);
  for (const [node, route] of routes) {
    for (const next of graph.get(node)?.keys() ?? []) {
      if (next === start) return [...route, start];
      if (!routes.has(next)) routes.set(next, [...route, next]);
    }
  }
  return undefined;
}
