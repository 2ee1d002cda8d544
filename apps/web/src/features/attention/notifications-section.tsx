import { messageOf } from "@trestle/protocol/refusal";
import { createSignal, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { marked, ownedEnvironments } from "../../client/environments.ts";
import { createQuery } from "../../client/query.tsx";
import { InEach } from "../../client/scope.tsx";
import { ErrorText } from "../../ui/states.tsx";
import { Toggle } from "../../ui/toggle.tsx";
import { Row, RowList, SectionLayout } from "../../workbench/section-layout.tsx";
import { notifying, setNotifying } from "./notifications.ts";
import { canPush, isPushing, startPushing, stopPushing } from "./push.ts";

export default function NotificationsSection(): JSX.Element {
  const supported = "Notification" in window && isSecureContext;
  const [permission, setPermission] = createSignal(supported ? Notification.permission : "denied");
  const change = async (on: boolean): Promise<void> => {
    setNotifying(on);
    if (on && supported) setPermission(await Notification.requestPermission());
  };
  return (
    <SectionLayout title="Notifications" description="For this browser.">
      <RowList label="Notifications">
        <Row
          title="Notify me"
          actions={<Toggle aria-label="Notify me" checked={notifying()} onChange={change} />}
        >
          <p class="text-muted-foreground">
            While a Trestle tab is open: when a turn ends, fails or needs approval in a thread that you are
            not looking at.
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
        <InEach of={ownedEnvironments()}>
          <PushRow />
        </InEach>
      </RowList>
    </SectionLayout>
  );
}

function PushRow(): JSX.Element {
  const environment = useEnvironment();
  const pushing = createQuery(() => isPushing(environment));
  const [problem, setProblem] = createSignal<string>();
  const title = (): string => marked("Push to this device", environment);
  const change = (on: boolean): Promise<unknown> => {
    setProblem();
    return (on ? startPushing : stopPushing)(environment).then(pushing.reload, (error: unknown) =>
      setProblem(messageOf(error)),
    );
  };
  return (
    <Row
      title={title()}
      actions={
        <Toggle
          aria-label={title()}
          disabled={!canPush}
          checked={pushing.value() ?? false}
          onChange={change}
        />
      }
    >
      <p class="text-muted-foreground">
        Also with the app closed. The thread's title and state go, encrypted, through the push service of your
        browser's maker.
      </p>
      <Show when={!canPush}>
        <p class="text-warning-foreground">
          This needs HTTPS or localhost. On an iPhone, add Trestle to the Home Screen first.
        </p>
      </Show>
      <ErrorText message={problem() ?? pushing.problem()} />
    </Row>
  );
}
