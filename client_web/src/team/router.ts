import { computed } from "vue";
import { createRouter, createWebHashHistory } from "vue-router";
import { language } from "../stores/preferences";
import { Saved } from "../stores/saved";
import { SCREENS, type Screen } from "./screens";
import { toast } from "./toast";
import { teamWords } from "./words";

declare module "vue-router" {
  interface RouteMeta {
    screen?: Screen;
  }
}

const home = location.pathname.endsWith("/desk") ? "/desk" : "/overview";

// Fragments keep the page working under a proxy's path prefix.
export const router = createRouter({
  history: createWebHashHistory(),
  routes: [
    ...Object.values(SCREENS)
      .flat()
      .map((screen) => ({
        path: screen.path,
        component: screen.page,
        props: true,
        meta: { screen },
      })),
    { path: "/", redirect: home },
  ],
});

export const screenTitle = computed(
  () => router.currentRoute.value.meta.screen?.title[language.value] ?? "",
);

const RELOAD_APART_MS = 10_000;
const reloadedAt = new Saved<number>("team-reloaded", "tab");
let hasFailed = false;

/** False if reloading would lose the page, as while the server is away, or might never end. */
async function reloadAt(path: string): Promise<boolean> {
  const reply = await fetch(location.pathname, { method: "HEAD" }).catch(() => null);
  if (!reply?.ok || Date.now() - (reloadedAt.read() ?? 0) < RELOAD_APART_MS) return false;
  reloadedAt.write(Date.now());
  if (location.hash !== `#${path}`) history.pushState(null, "", `#${path}`);
  location.reload();
  return true;
}

// An upgrade takes away the files of the screens that an open tab has not yet fetched.
router.onError(async (_, to) => {
  hasFailed = true;
  if (!(await reloadAt(to.fullPath))) toast(teamWords.value.unreachable);
});
// A script or style that failed once is never fetched again, and other screens may share it.
router.beforeEach(async (to) => {
  if (hasFailed) await reloadAt(to.fullPath);
});
