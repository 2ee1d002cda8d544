import Folder from "lucide-solid/icons/folder";
import FolderPlus from "lucide-solid/icons/folder-plus";
import { For, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Menu } from "../../ui/menu.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { Row, RowList, SectionLayout } from "../../workbench/section-layout.tsx";
import { openAddProject, projectActions } from "./project-actions.ts";

export default function ProjectsSection(): JSX.Element {
  const environment = useEnvironment();
  return (
    <SectionLayout
      title="Projects"
      description="The folders that threads work in, hidden ones included."
      actions={
        <Button onClick={() => openAddProject(environment)}>
          <FolderPlus />
          Add project
        </Button>
      }
    >
      <Show
        when={environment.projects.rows().length > 0}
        fallback={
          <EmptyState
            icon={Folder}
            title="No projects yet"
            description="Add a folder to start a thread in it."
          />
        }
      >
        <RowList label="Projects">
          <For each={environment.projects.rows()}>
            {(project) => (
              <Row
                title={project.name}
                badges={project.hidden && <Badge>Hidden</Badge>}
                subtitle={<span class="font-mono">{project.path}</span>}
                actions={
                  <Menu
                    label={`Actions for ${project.name}`}
                    actions={projectActions(environment, project)}
                  />
                }
              />
            )}
          </For>
        </RowList>
      </Show>
    </SectionLayout>
  );
}
