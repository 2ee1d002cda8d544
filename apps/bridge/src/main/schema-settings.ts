import { z } from "zod";

// Compiling a parser for each schema costs more at its first use than it saves later. This must run before any is built.
z.config({ jitless: true });
