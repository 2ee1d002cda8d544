import { t3PluginWeb } from "@trestle/plugin-sdk/vite";
import { defineConfig } from "vite";

export default defineConfig({ plugins: [t3PluginWeb({ entry: "src/web.tsx", server: "src/server.ts" })] });
