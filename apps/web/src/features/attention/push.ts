import { PushSubscription as Subscription } from "@trestle/protocol/conversation";
import type { Environment } from "../../client/environment.ts";

export const canPush = isSecureContext && "serviceWorker" in navigator && "PushManager" in window;

// A registration has one subscription, for one sender's key. So each environment has its own.
const scopeOf = ({ id }: Environment): string => new URL(`install/push/${id}/`, document.baseURI).href;

async function subscriptionOf(environment: Environment): Promise<PushSubscription | null> {
  const registration = canPush && (await navigator.serviceWorker.getRegistration(scopeOf(environment)));
  return registration ? registration.pushManager.getSubscription() : null;
}

/** Also tells the bridge again, which forgets a subscription when the browser is paired anew. */
export async function isPushing(environment: Environment): Promise<boolean> {
  const subscription = await subscriptionOf(environment);
  if (subscription) await environment.api.push.add.mutate(Subscription.parse(subscription.toJSON()));
  return subscription !== null;
}

export async function startPushing(environment: Environment): Promise<void> {
  if ((await Notification.requestPermission()) !== "granted")
    throw new Error("Allow notifications for this site in the browser's settings first.");
  const registration = await navigator.serviceWorker.register(
    new URL("install/push-worker.js", document.baseURI),
    { scope: scopeOf(environment) },
  );
  const starting = registration.installing ?? registration.waiting;
  if (starting)
    await new Promise((resolve) =>
      starting.addEventListener(
        "statechange",
        () => /activated|redundant/.test(starting.state) && resolve(true),
      ),
    );
  const applicationServerKey = await environment.api.push.key.mutate();
  await registration.pushManager.subscribe({ userVisibleOnly: true, applicationServerKey });
}

export async function stopPushing(environment: Environment): Promise<void> {
  const subscription = await subscriptionOf(environment);
  if (!subscription) return;
  await subscription.unsubscribe();
  await environment.api.push.remove.mutate({ endpoint: subscription.endpoint });
}
