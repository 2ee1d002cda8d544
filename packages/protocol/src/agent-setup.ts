import { z } from "zod";
import { ProviderKey } from "./provider.ts";

/** A preset's key, or the id of an entry in the ACP registry. */
export const InstallSource = z.union([
  z.object({ preset: ProviderKey }),
  z.object({ registry: ProviderKey }),
]);
export type InstallSource = z.infer<typeof InstallSource>;

export interface RegistryAgent {
  id: string;
  name: string;
  version: string;
  description: string;
  /** It has a build for this machine. */
  supported: boolean;
}

/** What an install would do. The user consents to it by its fingerprint. */
export interface InstallPlan {
  key: string;
  label: string;
  folder: string;
  /** Commands, and sentences for what Trestle does itself. */
  steps: string[];
  /** A provider with this key has been added already, and is replaced. */
  replaces: boolean;
  fingerprint: string;
}

export interface SignInMethod {
  id: string;
  label: string;
  description: string | null;
  /** `agent`: it does the rest itself, perhaps through a web page. */
  needs: "terminal" | "key" | "agent";
}

/** A web page that the user must visit to sign in. */
export interface SignInPage {
  url: string;
  message: string;
}
