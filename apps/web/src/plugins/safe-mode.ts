/** With `?safe`, no plugin's UI, styles or theme loads. It lasts until the page is loaded again without it. */
export const IS_SAFE_MODE = new URLSearchParams(location.search).has("safe");
