import { useRouter, type Router } from "vue-router";
import { language } from "../../stores/preferences";
import { Saved } from "../../stores/saved";
import { api } from "../api";
import { session } from "../session";
import type { Language, SetupState } from "./setup";

/** What greets someone who is new to this installation, or whose browser is. */
export function useFirstVisit(): void {
  void takeTeamLanguage();
  if (session.isAdmin.value) void openSetupIfDue(useRouter());
}

async function takeTeamLanguage(): Promise<void> {
  const hasChosen = () => new Saved("language").read() !== null;
  if (hasChosen()) return;
  const team = await api.get<{ language: Language | null }>("setup/language").catch(() => null);
  if (team?.language && !hasChosen()) language.value = team.language;
}

/** Only in place of the console's home. A link to any screen, or to the desk, leads there. */
async function openSetupIfDue(router: Router): Promise<void> {
  await router.isReady();
  const arrival = router.currentRoute.value;
  if (!arrival.redirectedFrom || !location.pathname.endsWith("/console")) return;
  const state = await api.get<SetupState>("setup").catch(() => null);
  if (state?.due && router.currentRoute.value.path === arrival.path) await router.replace("/setup");
}
