import { reactive } from "vue";
import { isReadable } from "../../../files/attachments";
import { HttpError } from "../../../protocol/http";
import { problemOf } from "../../requests";
import { explain } from "../reasons";
import { sendFiles } from "../sendFiles";
import type { Job } from "../types";
import { importWords } from "./words";

const MAX_FILE_BYTES = 100 * 2 ** 20;
// Under the server's limits for one request, with room for the form around the files.
const BATCH_BYTES = 400 * 2 ** 20;
const BATCH_FILES = 1000;

interface Sending {
  key: symbol;
  name: string;
  count: number;
  share: number;
  cancel: () => void;
}

/** Files on their way to the server. Each batch that arrives becomes a job. */
export function useUploads(bot: string, onJob: (job: Job) => void) {
  const uploads = reactive({
    sending: [] as Sending[],
    problems: [] as string[],
    add: (files: File[]) => void add(files),
  });

  async function add(files: File[]): Promise<void> {
    const problems = await Promise.all(files.map(problemWith));
    uploads.problems = problems.filter(Boolean);
    for (const batch of batchesOf(files.filter((_, at) => !problems[at]))) {
      if (!(await sendBatch(batch))) return;
    }
  }

  /** False if the user cancelled it. */
  async function sendBatch(files: File[]): Promise<boolean> {
    const [name, count] = [files[0]?.name ?? "", files.length];
    const stop = new AbortController();
    const own = reactive({ key: Symbol(), name, count, share: 0, cancel: () => stop.abort() });
    const watching = { signal: stop.signal, onProgress: (share: number) => (own.share = share) };
    uploads.sending.push(own);
    try {
      onJob(await sendFiles<Job>("knowledge/files", files, { bot }, watching));
    } catch (error) {
      const reason = (error instanceof HttpError && explain(error)) || problemOf(error);
      if (!stop.signal.aborted)
        uploads.problems.push(importWords.value.notSent(name, count, reason));
    }
    uploads.sending = uploads.sending.filter(({ key }) => key !== own.key);
    return !stop.signal.aborted;
  }

  return uploads;
}

async function problemWith(file: File): Promise<string> {
  if (file.size > MAX_FILE_BYTES) return importWords.value.tooLarge(file.name);
  // A folder would spoil its whole batch.
  return (await isReadable(file)) ? "" : importWords.value.isFolder(file.name);
}

function batchesOf(files: File[]): File[][] {
  const batches: File[][] = [];
  let bytes = 0;
  for (const file of files) {
    const last = batches.at(-1);
    bytes += file.size;
    if (last && last.length < BATCH_FILES && bytes <= BATCH_BYTES) last.push(file);
    else {
      batches.push([file]);
      bytes = file.size;
    }
  }
  return batches;
}
