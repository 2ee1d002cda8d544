import { createSignal, type JSX, Show } from "solid-js";
import { Toggle } from "../../ui/toggle.tsx";
import { Row, RowList, SectionLayout } from "../../workbench/section-layout.tsx";
import { notifying, setNotifying } from "./notifications.ts";

export default function NotificationsSection(): JSX.Element {
  const supported = "Notification" in window && isSecureContext;
  const [permission, setPermission] = createSignal(supported ? Notification.permission : "denied");
  const change = async (on: boolean): Promise<void> => {
    setNotifying(on);
    if (on && supported) setPermission(await Notification.requestPermission());
  };
  return (
    <SectionLayout title="Notifications" description="For this browser, while a Trestle tab is open.">
      <RowList label="Notifications">
        <Row
          title="Notify me"
          actions={<Toggle aria-label="Notify me" checked={notifying()} onChange={change} />}
        >
          <p class="text-muted-foreground">
            When a turn ends, fails or needs approval in a thread that you are not looking at.
          </p>
          <Show when={notifying() && permission() !== "granted"}>
            <p role="status" class="text-warning-foreground">
              They appear only inside the page.{" "}
              {supported
                ? "For system notifications, allow them for this site in the browser's settings."
                : "Browsers allow system notifications only over HTTPS or on localhost."}
            </p>
          </Show>
        </Row>
      </RowList>
    </SectionLayout>
  );
}
