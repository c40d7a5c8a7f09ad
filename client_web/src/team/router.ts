import { createRouter, createWebHashHistory } from "vue-router";
import { sections, type Section } from "./sections";

declare module "vue-router" {
  interface RouteMeta {
    section?: Section;
  }
}

const home = location.pathname.endsWith("/desk") ? "/desk" : "/overview";

// Fragments keep the page working under a proxy's path prefix.
export const router = createRouter({
  history: createWebHashHistory(),
  routes: [
    ...sections.map((section) => ({
      path: section.path,
      component: section.page,
      props: true,
      meta: { section },
    })),
    { path: "/", redirect: home },
  ],
});
