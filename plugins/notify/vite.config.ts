import { t3PluginServer } from "@trestle/plugin-sdk/vite";
import { defineConfig } from "vite";

export default defineConfig({ plugins: [t3PluginServer({ entry: "src/server.ts" })] });
