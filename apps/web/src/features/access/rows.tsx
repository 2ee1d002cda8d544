import type { Role, SessionPresence, UnusedLink } from "@trestle/protocol/access";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import type { Environment } from "../../client/environment.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { dateTime } from "../../ui/format.ts";
import { attempt } from "../../ui/toasts.tsx";
import { ConnectionMark } from "../../workbench/connection-mark.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { modeLabel } from "../../workbench/modes.ts";
import { Row } from "../../workbench/section-layout.tsx";

const ROLES: Record<Role, string> = { owner: "Owner", guest: "Guest", agent: "Agent" };

const titleOf = ({ threads }: Environment, id: string): string =>
  `"${threads.find(id)?.title ?? "A removed thread"}"`;

function describeRole(
  environment: Environment,
  { role, threadId }: Pick<UnusedLink, "role" | "threadId">,
): string {
  if (threadId) return `${ROLES[role]} ${role === "guest" ? "of" : "in"} ${titleOf(environment, threadId)}`;
  return role === "guest" ? "Guest of everything" : ROLES[role];
}

export function SessionRow(props: { session: SessionPresence }): JSX.Element {
  const environment = useEnvironment();
  const { session } = props;
  const isOwn = (): boolean => environment.status()?.session.id === session.id;
  const revoke = (): Promise<void> => environment.api.access.revoke.mutate({ id: session.id });
  const signOut = (): void =>
    openDialog(() => import("../../ui/confirm-dialog.tsx"), {
      title: "Sign this browser out?",
      text: `To get back into ${environment.name()}, you will need a new link from "trestle pair".`,
      submitLabel: "Sign out",
      destructive: true,
      onConfirm: revoke,
    });
  const facts = (): unknown[] => [
    describeRole(environment, session),
    session.mode && (session.mode === "read-only" ? "Read only" : modeLabel(session.mode)),
    !session.connected && (session.lastSeenAt ? `last seen ${dateTime(session.lastSeenAt)}` : "never used"),
    session.expiresAt && `until ${dateTime(session.expiresAt)}`,
  ];
  const presence = (): string =>
    session.watching.length > 0
      ? `Watching ${session.watching.map((id) => titleOf(environment, id)).join(", ")}`
      : "Connected now";
  return (
    <Row
      title={session.label}
      badges={isOwn() && <Badge variant="info">This browser</Badge>}
      actions={
        <Show when={!isOwn()} fallback={<Button onClick={signOut}>Sign out</Button>}>
          <Button
            aria-label={`Revoke ${session.label}`}
            consequential
            onClick={() => attempt("Could not revoke it", revoke)}
          >
            Revoke
          </Button>
        </Show>
      }
    >
      <div class="wrap-anywhere -mt-2 flex flex-col gap-1 text-xs">
        <p class="text-muted-foreground">{facts().filter(Boolean).join(" · ")}</p>
        <Show when={session.connected}>
          <ConnectionMark state="online" label={presence()} />
        </Show>
      </div>
    </Row>
  );
}

export function LinkRow(props: { link: UnusedLink }): JSX.Element {
  const environment = useEnvironment();
  const cancel = (): unknown =>
    attempt("Could not cancel the link", () => environment.api.access.revoke.mutate({ id: props.link.id }));
  return (
    <Row
      title={describeRole(environment, props.link)}
      subtitle={`Until ${dateTime(props.link.expiresAt)}`}
      actions={
        <Button consequential onClick={cancel}>
          Cancel
        </Button>
      }
    />
  );
}
