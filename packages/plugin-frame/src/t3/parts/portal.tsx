import { createContext, type ReactNode, useContext } from "react";
import { createPortal as createDomPortal } from "react-dom";
import { isOffstage } from "./offstage.ts";

/** Inside a part: the element whose children the app draws above the whole page. */
export const PortalRoot = createContext<Element | null>(null);

/** A part's portal to the frame's body goes to the app's page instead, where it can be seen. */
export function createPortal(children: ReactNode, container: Element, key?: string | null): ReactNode {
  return (
    <Portal key={key} container={container}>
      {children}
    </Portal>
  );
}

function Portal({ children, container }: { children: ReactNode; container: Element }): ReactNode {
  const portalRoot = useContext(PortalRoot);
  const isMirrored = container instanceof Element && isOffstage(container);
  return createDomPortal(children, portalRoot && !isMirrored ? portalRoot : container);
}
