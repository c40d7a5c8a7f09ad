import { watch } from "vue";
import { language } from "../../stores/preferences";
import { Saved } from "../../stores/saved";
import { api } from "../api";
import { session } from "../session";
import type { Language } from "./setup";

/** Someone who has chosen no language in this browser starts in the team's. */
export function followTeamLanguage(): void {
  const hasChosen = () => new Saved("language").read() !== null;
  watch(
    () => session.me.value?.role,
    async (role) => {
      if (!role || role === "member" || hasChosen()) return;
      const team = await api.get<{ language: Language | null }>("setup/language").catch(() => null);
      if (team?.language && !hasChosen()) language.value = team.language;
    },
  );
}
