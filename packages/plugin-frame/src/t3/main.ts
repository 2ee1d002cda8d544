import { messageOf } from "@trestle/protocol/refusal";
import type { WebHalfAppCalls, WebHalfFrameCalls } from "@trestle/protocol/web-half";
import { restoreFocusOnReturn } from "../common/focus.ts";
import { connect } from "../common/link.ts";
import { createApi } from "./api.ts";
import { createAssets } from "./assets.ts";
import { supplyHost } from "./host.ts";
import { loadPlugin, within } from "./load.ts";
import { replaceModals } from "./modals.ts";
import { createParts } from "./parts/parts.tsx";
import { createRegistrations } from "./registrations.ts";
import { createRpc } from "./rpc.ts";
import { createStyles } from "./styles.ts";
import { createSurface } from "./surface.tsx";

supplyHost();
restoreFocusOnReturn();

connect<WebHalfAppCalls, WebHalfFrameCalls>((app) => {
  replaceModals(app);
  const assets = createAssets(app);
  const registrations = createRegistrations(app, assets);
  const { rpc, deliver } = createRpc(app);
  const styles = createStyles();
  const surface = createSurface(app, registrations);
  const parts = createParts(app, registrations, assets);

  const deactivate = (): void => {
    surface.show(null);
    parts.eraseAll();
    registrations.end();
  };

  return {
    async activate({ id, environmentId, bundle }) {
      try {
        const plugin = await within("Importing it", loadPlugin(id, bundle));
        const api = createApi({ id, environmentId, app, rpc, assets, registrations, styles });
        await within("Its activate function", plugin.activate(api));
      } catch (error) {
        console.error(error);
        deactivate();
        throw new Error(messageOf(error));
      }
      await registrations.publish();
    },
    deactivate,
    setStyles: styles.setFolder,
    show: surface.show,
    focusEdge: surface.focusEdge,
    runCommand: (id) => logged(async () => void (await registrations.commands.get(id)?.run())),
    press: (id, context) => logged(() => registrations.members.press(id, context)),
    deliver,
    drawPart: parts.draw,
    dispatch: parts.dispatch,
  };
});

/** The stack goes to the plugin's log, and the message to the app. */
function logged<Result>(work: () => Promise<Result>): Promise<Result> {
  return work().catch((error: unknown) => {
    console.error(error);
    throw new Error(messageOf(error));
  });
}
