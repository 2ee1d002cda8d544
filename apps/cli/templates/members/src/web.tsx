import { defineWebPlugin } from "@trestle/plugin-sdk/web";
import type { Rpc } from "./rpc.ts";

export default defineWebPlugin<Rpc>({
  activate(api) {
    // The app draws these.
    api.rpc.subscribe("failed", ({ threadId }) =>
      api.threads.setBadge(threadId, { label: "Failed once", level: "warning" }),
    );
    api.threads.addMenuItem({
      id: "clear",
      label: "Clear its badge",
      run: ({ threadId }) => api.threads.setBadge(threadId, null),
    });
    api.threads.addHeaderButton({
      id: "about",
      label: "About",
      run: () => api.navigate(`/plugins/${api.id}/about`),
    });
    api.messages.addAction({
      id: "count",
      label: "Count words",
      run: ({ text }) => api.toast({ title: `${text.split(/\s+/).length} words` }),
    });
    api.composer.addButton({ id: "date", label: "Date", run: () => new Date().toDateString() });
    api.composer.setMentionItems([
      { label: "#style", description: "The style guide", insert: "Follow docs/style.md." },
    ]);

    // The plugin draws these.
    api.pages.register({
      name: "about",
      title: "My plugin",
      component: () => <p className="p-4">A page of its own.</p>,
    });
    api.sidebar.addSection({ name: "tip", title: "Tip", component: () => <p>Try /explain.</p> });
    api.markdown.registerCodeBlock({
      language: "quote",
      component: ({ code }) => <p className="p-3 italic">{code}</p>,
    });
    api.timeline.registerToolRenderer({
      tool: "task_list",
      component: ({ output }) => <p className="p-3">{output.length} characters of tasks</p>,
    });
  },
});
