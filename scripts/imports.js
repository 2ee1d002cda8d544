import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ResolverFactory } from "rolldown/experimental";
import { parseSync, Visitor } from "rolldown/utils";

/** @typedef {{ from: string, to: string }} Import Both are paths from the repository's root. */

const SOURCE = /\.[cm]?[jt]sx?$/;
// A test may put together whatever it needs, and nothing imports one.
const TEST = /\.(test|test-d|spec)\.\w+$/;
const NOT_OUR_SOURCE = /^(\..*|node_modules|dist|fixtures|test-results)$/;

/**
 * @param {string} root
 * @param {string} [folder]
 * @returns {string[]}
 */
export function sourceFiles(root, folder = "") {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return NOT_OUR_SOURCE.test(entry.name) ? [] : sourceFiles(root, path);
    return SOURCE.test(path) && !TEST.test(path) ? [path] : [];
  });
}

/**
 * What the files import from the repository, type imports and dynamic imports included.
 * @param {string} root
 * @param {string[]} files
 * @returns {Import[]}
 */
export function readImports(root, files) {
  const realRoot = realpathSync(root);
  const resolver = new ResolverFactory({
    conditionNames: ["trestle-source", "types", "import"],
    extensions: [".ts", ".tsx", ".js"],
    extensionAlias: { ".js": [".js", ".ts", ".tsx"] },
  });
  return files.flatMap((from) => {
    const path = join(realRoot, from);
    return [...specifiersIn(path)].flatMap((specifier) => {
      const target = resolver.sync(dirname(path), specifier.replace(/\?.*/, "")).path;
      return target && !relative(realRoot, target).includes("node_modules/")
        ? [{ from, to: relative(realRoot, target) }]
        : [];
    });
  });
}

/**
 * @param {string} path
 * @returns {Set<string>}
 */
function specifiersIn(path) {
  /** @type {Set<string>} */
  const specifiers = new Set();
  /** @param {{ source: import("rolldown/utils").ESTree.Expression | null }} node */
  const add = ({ source }) => {
    if (source?.type === "Literal") specifiers.add(String(source.value));
  };
  new Visitor({
    ImportDeclaration: add,
    ImportExpression: add,
    ExportAllDeclaration: add,
    ExportNamedDeclaration: add,
    TSImportType: add,
  }).visit(parseSync(path, readFileSync(path, "utf8")).program);
  return specifiers;
}
