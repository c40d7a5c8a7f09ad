import { EventSourceParserStream } from "eventsource-parser/stream";

/** The JSON of each server-sent event in a reply. `onHeard` hears heartbeats too. */
export async function* eventsOf<T>({ body }: Response, onHeard?: () => void): AsyncGenerator<T> {
  const events = body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream({ onComment: onHeard }))
    .getReader();
  for (let event; (event = (await events?.read())?.value);) {
    onHeard?.();
    yield JSON.parse(event.data) as T;
  }
}
