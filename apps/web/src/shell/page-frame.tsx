import { useLocation, useNavigate } from "@solidjs/router";
import X from "lucide-solid/icons/x";
import { type Component, createEffect, type JSX, type ParentProps } from "solid-js";
import { Dynamic } from "solid-js/web";
import { BASE_PATH } from "../environments/base-path.ts";
import { IconButton } from "../ui/button.tsx";
import { TitleBar } from "./title-bar.tsx";

let returnPath = "/";

/** Remembers where the user was before a framed page, such as Settings, opened. */
export function trackReturnPath(): void {
  const location = useLocation();
  createEffect(() => {
    const path = location.pathname.slice(BASE_PATH.length) || "/";
    if (!path.startsWith("/settings")) returnPath = path;
  });
}

export function useClosePage(): () => void {
  const navigate = useNavigate();
  return () => navigate(returnPath);
}

interface PageFrameProps extends ParentProps {
  label: string;
  nav?: Component;
}

/** What Settings opens in: the page, with its list of sections beside it. */
export function PageFrame(props: PageFrameProps): JSX.Element {
  const close = useClosePage();
  return (
    <>
      <TitleBar title={props.label}>
        <IconButton icon={X} label={`Close ${props.label}`} onClick={close} />
      </TitleBar>
      <div class="flex min-h-0 flex-1 max-md:flex-col">
        <Dynamic component={props.nav} />
        {props.children}
      </div>
    </>
  );
}
