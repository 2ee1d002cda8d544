import type { AgentOffer } from "@trestle/protocol/provider";
import type { Database } from "../../platform/database.ts";

/** What each provider's agent last offered, so that a new thread can choose a model before its agent runs. */
export class OfferStore {
  constructor(private readonly database: Database) {}

  find(provider: string): AgentOffer | null {
    const row = this.database.get<{ offer: string }>(
      "SELECT offer FROM provider_offers WHERE provider = ?",
      provider,
    );
    return row ? (JSON.parse(row.offer) as AgentOffer) : null;
  }

  /** Which model is in use belongs to one thread, and is left out. */
  save(provider: string, { models, efforts, options, commands }: AgentOffer): void {
    const offer: AgentOffer = {
      commands,
      options,
      models: { ...models, current: null },
      efforts: { ...efforts, current: null },
    };
    this.database.run(
      "INSERT OR REPLACE INTO provider_offers VALUES (?, ?)",
      provider,
      JSON.stringify(offer),
    );
  }
}
