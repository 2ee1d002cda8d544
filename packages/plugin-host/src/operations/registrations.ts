import type { MemberCapability } from "@trestle/protocol/plugin-api/members";
import type { Member, Registration } from "../model/registrations.ts";
import { BACKEND, type Operation, operation } from "./operation.ts";

export const NEEDED: Record<Member, MemberCapability> = {
  "turns.afterRunCompleted": "turns.observe",
  "turns.beforeDispatch": "turns.intercept",
  "turns.onRuntimeRequest": "requests.answer",
  "turns.onAlwaysAllow": "requests.answer",
  "threads.onAttention": "threads.read",
  "slashCommands.register": "commands.register",
  "agents.addInstructions": "agents.instruct",
  "providers.registerAcpAgent": "providers.register",
  schedule: "schedule",
  "http.route": "http.route",
};

export const register = (member: Member): Operation<Registration, void> =>
  operation(NEEDED[member], (registration, { registrations }) => registrations.add(registration), BACKEND);

export const unregister = operation(
  null,
  ({ handler }: { handler: string }, { registrations }) => registrations.remove(handler),
  BACKEND,
);
