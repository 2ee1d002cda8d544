import { useLocation, useNavigate } from "@solidjs/router";
import KeyRound from "lucide-solid/icons/key-round";
import Pencil from "lucide-solid/icons/pencil";
import Plus from "lucide-solid/icons/plus";
import Trash from "lucide-solid/icons/trash";
import { createEffect, For, type JSX, Show } from "solid-js";
import type { Environment } from "../../client/environment.ts";
import { environments } from "../../client/environments.ts";
import { changePreferences } from "../../client/roster.ts";
import { versionMismatch } from "../../client/versions.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Menu, type MenuAction } from "../../ui/menu.tsx";
import { ConnectionMark } from "../../workbench/connection-mark.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { Row, RowList, SectionLayout } from "../../workbench/section-layout.tsx";
import { removeEnvironment } from "./adding.ts";

const openAdd = (props: { link?: string; address?: string }): void =>
  openDialog(() => import("./add-environment-dialog.tsx"), props, environments()[0]);

export default function EnvironmentsSection(): JSX.Element {
  const location = useLocation();
  const navigate = useNavigate();
  // A link to this page may bring another bridge's link with it. That only fills in the form.
  createEffect(() => {
    const link = new URLSearchParams(location.hash.slice(1)).get("add");
    if (link === null) return;
    navigate("/settings/environments", { replace: true });
    openAdd({ link });
  });
  return (
    <SectionLayout
      title="Environments"
      description="Work on several machines from this window. Only this browser knows of the ones that you add."
      actions={
        <Button onClick={() => openAdd({})}>
          <Plus />
          Add environment
        </Button>
      }
    >
      <RowList label="Environments">
        <For each={environments()}>{(environment) => <EnvironmentRow environment={environment} />}</For>
      </RowList>
    </SectionLayout>
  );
}

function EnvironmentRow(props: { environment: Environment }): JSX.Element {
  const { environment } = props;
  const { isMain, isOwner, name, state, status, url } = environment;
  return (
    <Row
      title={name()}
      badges={[isMain && <Badge variant="info">Main</Badge>, !isOwner && <Badge>Read-only</Badge>]}
      subtitle={[url, status()?.version].filter(Boolean).join(" · ")}
      actions={[
        <ConnectionMark state={state()} />,
        <Menu label={`Actions for ${name()}`} actions={actionsFor(environment)} />,
      ]}
    >
      <p class="text-warning-foreground empty:hidden">{versionMismatch(environment)}</p>
      <Show when={state() === "signed-out"}>
        <div class="flex items-center justify-between gap-2 text-muted-foreground">
          This browser's access was revoked or has expired.
          <Button onClick={() => openAdd({ address: url })}>Pair again</Button>
        </div>
      </Show>
    </Row>
  );
}

function actionsFor(environment: Environment): MenuAction[] {
  const { id, isMain, name, url } = environment;
  const rename = (): void =>
    openDialog(() => import("../../ui/rename-dialog.tsx"), {
      title: "Rename environment",
      name: environment.drafts.about("environment", id).field("name", name),
      onRename: (label) => changePreferences(id, { label: label.trim() }),
    });
  const remove = (): void =>
    openDialog(() => import("../../ui/confirm-dialog.tsx"), {
      title: `Remove ${name()}?`,
      text: "This browser erases its token for it, with its drafts and unsent messages. Its threads go on running.",
      submitLabel: "Remove",
      destructive: true,
      onConfirm: () => removeEnvironment(environment),
    });
  const ofAdded: MenuAction[] = [
    { label: "Pair again…", icon: KeyRound, run: () => openAdd({ address: url }) },
    { label: "Remove…", icon: Trash, destructive: true, run: remove },
  ];
  return [{ label: "Rename…", icon: Pencil, run: rename }, ...(isMain ? [] : ofAdded)];
}
