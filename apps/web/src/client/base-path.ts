const base = new URL(document.baseURI);

/** Empty, or the path that a reverse proxy serves the app below. */
export const BASE_PATH = base.pathname.replace(/\/$/, "");

/** The environment that served this page. */
export const MAIN_URL = base.origin + BASE_PATH;
