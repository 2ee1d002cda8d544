import { serve } from "@trestle/plugin-sdk/sidecar";
import manifest from "../../planeai-plugin.json";
import { provider, transcriptPage } from "./provider.ts";
import { chatInTerminal } from "./terminal.ts";

// A host starts a sidecar with no arguments. A handoff runs this same program with one.
const [inbox] = process.argv.slice(2);
if (inbox) void chatInTerminal(inbox);
else serve({ manifest, provider, methods: { transcript: transcriptPage } });
