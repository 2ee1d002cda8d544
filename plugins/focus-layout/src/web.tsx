import { defineWebPlugin, type WebPluginParts } from "@trestle/plugin-sdk/web";
import type { ReactNode } from "react";

export default defineWebPlugin({
  activate(api) {
    if (api.version < 2) return;
    api.ui.replace("app.pageFrame", ({ page }) => page);
    api.ui.replace("app.sidebar", Sidebar);
    api.ui.replace("composer.controls", ComposerControls);
    api.composer.setCollapseOnScroll(true);
  },
});

/** The pieces are the same elements in both layouts, so the header stays as it is when Settings opens. */
function Sidebar({
  header,
  threads,
  footer,
  nav,
  back,
  update,
  page,
}: WebPluginParts["app.sidebar"]): ReactNode {
  return (
    <>
      {header}
      {nav && <hr style={{ margin: "4px 16px", borderColor: "var(--border)" }} />}
      {nav ?? threads}
      {update}
      {page ? back : footer}
    </>
  );
}

/** What the agent may do comes first. Which model does it goes beside Send. */
function ComposerControls({
  access,
  model,
  effort,
  attach,
  actions,
}: WebPluginParts["composer.controls"]): ReactNode {
  return (
    <>
      {access}
      <span style={{ flex: 1 }} />
      {model}
      {effort}
      {attach}
      {actions}
    </>
  );
}
