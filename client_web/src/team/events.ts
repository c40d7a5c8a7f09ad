/** The JSON of each server-sent event in a reply. `onPiece` hears heartbeats too. */
export async function* eventsOf<T>({ body }: Response, onPiece?: () => void): AsyncGenerator<T> {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece; (piece = (await reader?.read())?.value) !== undefined;) {
    onPiece?.();
    const lines = (unfinished + piece).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("data:")) yield JSON.parse(line.slice(5)) as T;
    }
  }
}
