// Loaded first by each Node in a confined plugin. Node 20 reads no proxy variable, and would find no network at all.
import http from "node:http";
import https from "node:https";
import { HttpsProxyAgent } from "https-proxy-agent";

const proxy = process.env.HTTPS_PROXY;

if (proxy) {
  const ownFetch = globalThis.fetch;
  let routed: Promise<void> | undefined;
  globalThis.fetch = async (...request) => {
    routed ??= import("undici").then(({ ProxyAgent, setGlobalDispatcher }) =>
      setGlobalDispatcher(new ProxyAgent(proxy)),
    );
    await routed;
    return ownFetch(...request);
  };
  http.globalAgent = new HttpsProxyAgent(proxy);
  https.globalAgent = new HttpsProxyAgent(proxy);
}
