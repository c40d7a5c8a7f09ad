/** One bot's widget settings. A component that uses them is keyed by the bot. */

import { api } from "../api";
import { useLoad } from "../requests";
import type { WidgetSettings, WidgetView } from "./types";

export function useWidget(bot: string) {
  const path = `widgets/${bot}`;
  const loaded = useLoad(() => api.get<WidgetView>(path));

  /** Read afresh, so that saving a colour cannot bring back a site that another admin removed. */
  async function change(part: Partial<WidgetSettings>): Promise<WidgetView> {
    const { settings } = await api.get<WidgetView>(path);
    return (loaded.data = await api.put<WidgetView>(path, { ...settings, ...part }));
  }

  return { loaded, change };
}

export type Widget = ReturnType<typeof useWidget>;

export function scriptTag({ script }: WidgetView, attributes = ""): string {
  return `<script src="${script}"${attributes} async></script>`;
}
