/** Where each chat with a bot stands in being handed to a person. */

import { shallowReactive, shallowRef } from "vue";
import type { Connection } from "../protocol/connection";
import type { Requests } from "../protocol/requests";
import type { Standing } from "../protocol/types";

type Move = "HOG" | "HOA" | "HOC" | "HOM" | "HOR";

const RATE_LIMITED = 250;

export class HandOffs {
  /** Whether the user's last move was refused for coming too often. */
  readonly wasTooOften = shallowRef(false);
  private readonly standings = shallowReactive(new Map<string, Standing>());

  constructor(private readonly connection: Connection) {
    connection.on("HON", (standing) => this.standings.set(standing.target, standing));
  }

  of(bot: string): Standing | undefined {
    return this.standings.get(bot);
  }

  /** Whether what the user writes goes to a person, and the bot keeps quiet. */
  isBotSilent(bot: string): boolean {
    const state = this.of(bot)?.state;
    return state === "queued" || state === "with_person";
  }

  /** No push says that staff have come or gone, so this is asked whenever the chat is looked at. */
  refresh(bot: string): void {
    void this.make("HOG", { target: bot });
  }

  /** Whether the server did it. */
  async make<Name extends Move>(move: Name, request: Requests[Name]["request"]): Promise<boolean> {
    const before = this.of(request.target);
    const reply = await this.connection.request(move, request);
    if (move !== "HOG") this.wasTooOften.value = !reply.ok && reply.status === RATE_LIMITED;
    // A push that came meanwhile may be the newer of the two.
    const wasPushed = this.of(request.target) !== before;
    if (reply.ok && !wasPushed) this.standings.set(request.target, reply.value);
    else if (move !== "HOG") this.refresh(request.target);
    return reply.ok;
  }
}
