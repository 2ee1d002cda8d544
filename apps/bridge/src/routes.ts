import { pairRoute } from "./access/routes.ts";
import { attachmentRoutes } from "./attachments/routes.ts";
import type { OpenRoute, Route } from "./http/route.ts";

export const ROUTES: readonly (Route | OpenRoute)[] = [pairRoute, ...attachmentRoutes];
