import type { WebPluginDefinition } from "@trestle/plugin-sdk/web";
import { WEB_HALF_LIMITS } from "@trestle/protocol/web-half";

export async function loadPlugin(id: string, bundle: string): Promise<WebPluginDefinition> {
  // The comment names the file in stacks and in the browser's debugger.
  const source = new Blob([bundle, `\n//# sourceURL=${id}/web.js`], { type: "text/javascript" });
  const { default: definition } = await import(/* @vite-ignore */ URL.createObjectURL(source));
  if (typeof definition?.activate !== "function")
    throw new TypeError('Its default export needs an "activate" function.');
  return definition;
}

export function within<Value>(step: string, work: Value | Promise<Value>): Promise<Value> {
  const { stepMs } = WEB_HALF_LIMITS;
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`${step} took over ${stepMs / 1000} seconds.`)), stepMs);
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}
