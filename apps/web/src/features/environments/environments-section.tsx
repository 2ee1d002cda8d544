import { useLocation, useNavigate } from "@solidjs/router";
import KeyRound from "lucide-solid/icons/key-round";
import Link from "lucide-solid/icons/link";
import Pencil from "lucide-solid/icons/pencil";
import Plus from "lucide-solid/icons/plus";
import Trash from "lucide-solid/icons/trash";
import { createEffect, For, type JSX } from "solid-js";
import type { Environment } from "../../client/environment.ts";
import { environments } from "../../client/environments.ts";
import { changePreferences } from "../../client/roster.ts";
import { isIncompatible, versionOf } from "../../client/versions.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Menu, type MenuAction } from "../../ui/menu.tsx";
import { ConnectionMark } from "../../workbench/connection-mark.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { Row, RowList, SectionLayout } from "../../workbench/section-layout.tsx";
import { removeEnvironment } from "./adding.ts";
import ConnectionNotice, { openPairing } from "./connection-notice.tsx";

const openSsh = (): void => openDialog(() => import("./add-ssh-dialog.tsx"), {}, environments()[0]);

export default function EnvironmentsSection(): JSX.Element {
  const location = useLocation();
  const navigate = useNavigate();
  // A link to this page may bring another bridge's link with it. That only fills in the form.
  createEffect(() => {
    const link = new URLSearchParams(location.hash.slice(1)).get("add");
    if (link === null) return;
    navigate("/settings/environments", { replace: true });
    openPairing({ link });
  });
  return (
    <SectionLayout
      title="Environments"
      description="Work on several machines from this window. All your devices see those added by SSH, and only this browser those added by a link."
      actions={[
        <Button onClick={() => openPairing({})}>
          <Link />
          Add by link
        </Button>,
        <Button variant="default" onClick={openSsh}>
          <Plus />
          Add by SSH
        </Button>,
      ]}
    >
      <RowList label="Environments">
        <For each={environments()}>{(environment) => <EnvironmentRow environment={environment} />}</For>
      </RowList>
    </SectionLayout>
  );
}

function EnvironmentRow(props: { environment: Environment }): JSX.Element {
  const { environment } = props;
  const { isMain, isOwner, name, state, tunnel, url } = environment;
  return (
    <Row
      title={name()}
      badges={[isMain && <Badge variant="info">Main</Badge>, !isOwner && <Badge>Read-only</Badge>]}
      subtitle={[tunnel ? `ssh ${tunnel()?.destination}` : url, versionOf(environment)]
        .filter(Boolean)
        .join(" · ")}
      actions={[
        <ConnectionMark
          state={state()}
          label={isIncompatible(environment) ? "Needs an upgrade" : undefined}
        />,
        <Menu label={`Actions for ${name()}`} actions={actionsFor(environment)} />,
      ]}
    >
      <div class="flex items-center justify-between gap-2 text-warning-foreground empty:hidden">
        <ConnectionNotice environment={environment} />
      </div>
    </Row>
  );
}

function actionsFor(environment: Environment): MenuAction[] {
  const { id, isMain, name, tunnel, url } = environment;
  const rename = (): void =>
    openDialog(() => import("../../ui/rename-dialog.tsx"), {
      title: "Rename environment",
      name: environment.drafts.about("environment", id).field("name", name),
      onRename: (label) => changePreferences(id, { label: label.trim() }),
    });
  const remove = (): void =>
    openDialog(() => import("../../ui/confirm-dialog.tsx"), {
      title: `Remove ${name()}?`,
      text: tunnel
        ? "Its tunnel closes, for all your devices, and this browser erases its drafts and unsent messages. Trestle stays installed there, and its threads go on running."
        : "This browser erases its token for it, with its drafts and unsent messages. Its threads go on running.",
      submitLabel: "Remove",
      destructive: true,
      onConfirm: () => removeEnvironment(environment),
    });
  const ofAdded: MenuAction[] = [
    ...(tunnel ? [] : [{ label: "Pair again…", icon: KeyRound, run: () => openPairing({ address: url }) }]),
    { label: "Remove…", icon: Trash, destructive: true, run: remove },
  ];
  return [{ label: "Rename…", icon: Pencil, run: rename }, ...(isMain ? [] : ofAdded)];
}
