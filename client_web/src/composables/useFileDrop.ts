import { ref } from "vue";

/** Handlers for an element that takes dropped and pasted files. */
export function useFileDrop(take: (files: File[]) => void) {
  /** Entering a child comes before leaving its parent, so the two are counted. */
  const depth = ref(0);
  const holdsFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files") ?? false;

  const handlers = {
    dragenter: (event: DragEvent) => (depth.value += Number(holdsFiles(event))),
    dragleave: () => (depth.value = Math.max(0, depth.value - 1)),
    dragover(event: DragEvent) {
      if (holdsFiles(event)) event.preventDefault();
    },
    drop(event: DragEvent) {
      depth.value = 0;
      if (!holdsFiles(event)) return;
      event.preventDefault();
      take([...(event.dataTransfer?.files ?? [])]);
    },
    paste(event: ClipboardEvent) {
      const { files = [], types = [] } = event.clipboardData ?? {};
      // Word and Excel add a picture of the copied text, and the text is what is wanted.
      if (!files.length || (types.includes("text/html") && types.includes("text/plain"))) return;
      event.preventDefault();
      take([...files]);
    },
  };

  return { depth, handlers };
}
