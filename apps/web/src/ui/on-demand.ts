import { type Accessor, createSignal } from "solid-js";

/** Code that improves a view which works without it. The first read starts loading it, and gets nothing until it is in. */
export function onDemand<Module extends object>(load: () => Promise<Module>): Accessor<Module | undefined> {
  const [module, setModule] = createSignal<Module>();
  let isAsked = false;
  return () => {
    // If it fails, the view stays as it is.
    if (!isAsked)
      load().then(
        (loaded) => setModule(() => loaded),
        () => {},
      );
    isAsked = true;
    return module();
  };
}
