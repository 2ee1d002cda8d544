/** What T3 Code gives every server half, and so what one may have been written for. */
const EXPECTED_NODE = 24;

/** How an older Node fails at what came after Node 20. */
const SIGNS = [
  /\b(Array|ArrayBuffer|Atomics|Error|Intl|Iterator|JSON|Map|Math|Object|Promise|RegExp|Set|URL)\.\w+ is not a (function|constructor)/,
  /\.(union|intersection|(symmetricD|d)ifference|is(SubsetOf|SupersetOf|DisjointFrom)|glob(Sync)?|matchesGlob)\)? is not a function/,
  /\.(keys|values|entries|matchAll)\(\.\.\.\)\.\w+ is not a function/,
  /\b(WebSocket|CloseEvent|navigator|Iterator|URLPattern|Float16Array|(Async)?DisposableStack|SuppressedError) is not defined/,
  /ERR_UNKNOWN_BUILTIN_MODULE|ERR_REQUIRE_ESM|Duplicate capture group name/,
  /\busing \w+ ?=.*SyntaxError/s,
];

/** Empty unless the failure may come from the Node that it ran on. */
export function nodeAdvice(node: string, stack: string): string {
  if (Number.parseInt(node, 10) >= EXPECTED_NODE || !SIGNS.some((sign) => sign.test(stack))) return "";
  return `\nIt ran on Node ${node}. If it needs Node ${EXPECTED_NODE}, name one as "plugin_node" in config.json.`;
}
