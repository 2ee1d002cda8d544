import type { App } from "./app.ts";

export interface Assets {
  url(name: string): Promise<string>;
  /** The same text with each asset's URL swapped for one that the app's document can load. */
  forApp(text: string): string;
}

export function createAssets(app: App): Assets {
  const urls = new Map<string, Promise<string>>();
  const appUrls = new Map<string, string>();

  const read = async (name: string): Promise<string> => {
    const { bytes, type, appUrl } = await app.readAsset(name);
    const url = URL.createObjectURL(new Blob([bytes], { type }));
    if (appUrl) appUrls.set(url, appUrl);
    return url;
  };

  return {
    url(name) {
      const url = urls.get(name) ?? read(name);
      urls.set(name, url);
      url.catch(() => urls.delete(name));
      return url;
    },
    forApp: (text) => text.replace(/blob:[^\s"')#]+/g, (url) => appUrls.get(url) ?? url),
  };
}
