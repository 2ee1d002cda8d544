import type { Answers } from "@trestle/protocol/frames";
import { CHANNEL_BACKLOG } from "@trestle/protocol/plugin";
import { WEB_HALF_LIMITS, type WebHalfAppCalls } from "@trestle/protocol/web-half";
import { type Accessor, onCleanup } from "solid-js";
import { z } from "zod";
import { checked } from "../frames/link.ts";
import type { UiPlugin } from "../ui-plugins.ts";
import type { Frame } from "./state.ts";

const Name = z.string().max(200);
const Input = z.string().max(WEB_HALF_LIMITS.inputCharacters).nullable();

/** A frame's way to its own server half. The plugin's id comes from here, never from the frame. */
export function rpcAnswers(
  { environment, id }: UiPlugin,
  frame: Accessor<Frame | undefined>,
): Answers<Pick<WebHalfAppCalls, "invoke" | "follow" | "unfollow">> {
  const { plugins } = environment.api;
  const subscriptions = new Map<number, { unsubscribe(): void }>();
  let isOpen = true;

  const unfollow = (subscription: number): void => {
    subscriptions.get(subscription)?.unsubscribe();
    subscriptions.delete(subscription);
  };
  onCleanup(() => {
    isOpen = false;
    [...subscriptions.keys()].forEach(unfollow);
  });

  const follow = (subscription: number, channel: string): Promise<void> =>
    new Promise((resolve, onError) => {
      if (!isOpen || subscriptions.has(subscription)) return resolve();
      if (subscriptions.size >= WEB_HALF_LIMITS.subscriptions)
        throw new RangeError(`A web half can follow ${WEB_HALF_LIMITS.subscriptions} channels at once.`);
      const deliver = paced((values) => frame()?.deliver(subscription, values));
      const onData = (values: string[]): void => {
        resolve();
        deliver(values);
      };
      const following = plugins.follow.subscribe({ id, channel }, { onData, onError });
      subscriptions.set(subscription, {
        unsubscribe() {
          following.unsubscribe();
          resolve();
        },
      });
      // Calls wait for this, and should fail at once instead.
      if (environment.state() !== "online") resolve();
    });

  return {
    invoke: checked([Name, Input], (method, json) =>
      plugins.invoke.mutate({ id, method, input: json === null ? undefined : JSON.parse(json) }),
    ),
    follow: checked([z.int(), Name], follow),
    unfollow: checked([z.int()], unfollow),
  };
}

/** Sends one batch at a time. A frame that falls behind loses the oldest values. */
function paced(send: (values: string[]) => Promise<unknown> | undefined): (values: string[]) => void {
  let backlog: string[] = [];
  let isSending = false;
  return async (values) => {
    backlog = [...backlog, ...values].slice(-CHANNEL_BACKLOG);
    if (isSending) return;
    isSending = true;
    while (backlog.length > 0) await send(backlog.splice(0))?.catch(() => {});
    isSending = false;
  };
}
