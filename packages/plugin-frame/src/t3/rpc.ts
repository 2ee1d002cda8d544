import type { WebPluginApi } from "@trestle/plugin-sdk/web";
import { messageOf } from "@trestle/protocol/refusal";
import type { App } from "./app.ts";

interface Rpc {
  rpc: WebPluginApi["rpc"];
  deliver(subscription: number, values: string[]): void;
}

export function createRpc(app: App): Rpc {
  const listeners = new Map<number, (value: unknown) => void>();
  let subscriptions = 0;
  let subscribed: Promise<unknown> = Promise.resolve();

  return {
    rpc: {
      async invoke(method, input) {
        const json = JSON.stringify(input) ?? null;
        // Plugins subscribe and then ask for the current value. Nothing may be published unseen between the two.
        await subscribed;
        return app.invoke(method, json).catch((error: unknown) => {
          throw new Error(messageOf(error));
        });
      },
      subscribe(channel, listener) {
        const subscription = ++subscriptions;
        listeners.set(subscription, listener);
        subscribed = Promise.all([subscribed, app.follow(subscription, channel).catch(console.error)]).then(
          () => {},
        );
        return () => void (listeners.delete(subscription) && app.unfollow(subscription));
      },
    },
    deliver(subscription, values) {
      for (const value of values) {
        try {
          listeners.get(subscription)?.(JSON.parse(value));
        } catch (error) {
          console.error(error);
        }
      }
    },
  };
}
