// Shows what a bridge pushes, also while the app is closed. It handles no requests, and keeps nothing.

self.addEventListener("push", (event) => {
  const { threadId, title, body } = event.data.json();
  const url = new URL(`../threads/${encodeURIComponent(threadId)}`, self.location).href;
  // The tag is the one that an open tab uses, so the two show as one.
  event.waitUntil(
    self.registration.showNotification(title, {
      body,
      tag: threadId,
      renotify: true,
      icon: "icon-192.png",
      data: { url },
    }),
  );
});

self.addEventListener("notificationclick", (event) => {
  const { url } = event.notification.data;
  event.notification.close();
  const show = async () => {
    const windows = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
    return windows.find((client) => client.url === url)?.focus() ?? self.clients.openWindow(url);
  };
  event.waitUntil(show());
});
