/**
 * Scrolling for a list that grows at both ends. At the bottom it follows new content; anywhere else
 * it holds the reader's place, by hand because Safari has no scroll anchoring.
 */

import { onBeforeUnmount, onBeforeUpdate, onMounted, onUpdated, ref, type Ref } from "vue";

const AT_BOTTOM_PX = 24;

/** `viewport` scrolls and has one child. Rows that can hold the place carry `data-anchor`. */
export function useChatScroll(viewport: Readonly<Ref<HTMLElement | null>>) {
  const following = ref(true);
  let lastTop = 0;
  let anchor: { row: Element; top: number } | null = null;

  function scrollToEnd(): void {
    following.value = true;
    if (!viewport.value) return;
    viewport.value.scrollTop = viewport.value.scrollHeight;
    lastTop = viewport.value.scrollTop;
  }

  function onScroll(): void {
    if (!viewport.value) return;
    const { scrollTop, scrollHeight, clientHeight } = viewport.value;
    // Growing content also opens a gap below, so only a move upwards stops the following.
    if (scrollHeight - scrollTop - clientHeight < AT_BOTTOM_PX) following.value = true;
    else if (scrollTop < lastTop) following.value = false;
    lastTop = scrollTop;
  }

  const resizes = new ResizeObserver(() => {
    if (following.value) scrollToEnd();
  });

  onMounted(() => {
    if (!viewport.value) return;
    viewport.value.addEventListener("scroll", onScroll, { passive: true });
    for (const box of [viewport.value, ...viewport.value.children]) resizes.observe(box);
    scrollToEnd();
  });

  onBeforeUpdate(() => {
    anchor = null;
    // The user may have scrolled since the last scroll event.
    onScroll();
    if (following.value || !viewport.value) return;
    const edge = viewport.value.getBoundingClientRect().top;
    for (const row of viewport.value.querySelectorAll("[data-anchor]")) {
      const { top, bottom } = row.getBoundingClientRect();
      if (bottom <= edge) continue;
      anchor = { row, top };
      break;
    }
  });

  onUpdated(() => {
    if (following.value) {
      scrollToEnd();
    } else if (anchor?.row.isConnected && viewport.value) {
      const moved = anchor.row.getBoundingClientRect().top - anchor.top;
      // Even a write that changes nothing would stop a touch scroll's momentum.
      if (moved) viewport.value.scrollTop += moved;
      lastTop = viewport.value.scrollTop;
    }
  });

  onBeforeUnmount(() => resizes.disconnect());

  return { following, scrollToEnd };
}
