import { onScopeDispose, shallowReactive } from "vue";
import { api } from "../../api";
import type { Job } from "../types";

const POLL_MS = 1000;
const RETRY_MS = 4000;
const NEWEST = 50;

interface Jobs {
  shown: Job[];
  error: unknown;
  follow: (job: Job) => void;
  dismiss: (job: Job) => void;
}

/** A bot's imports that are under way or have just ended. It polls only while one is open. */
export function useJobs(bot: string, onChange: () => void) {
  const jobs = shallowReactive<Jobs>({ shown: [], error: null, follow, dismiss });
  let timer: number | undefined;
  let latest = 0;

  function take(job: Job): void {
    const others = jobs.shown.filter(({ id }) => id !== job.id);
    jobs.shown = [job, ...others].sort((one, other) => other.id.localeCompare(one.id));
  }

  function follow(job: Job): void {
    take(job);
    onChange();
    void poll();
  }

  function dismiss(job: Job): void {
    jobs.shown = jobs.shown.filter(({ id }) => id !== job.id);
  }

  const openIds = () => jobs.shown.filter((job) => !job.finishedAt).map(({ id }) => id);

  async function read(open: string[]): Promise<Job[]> {
    const listed = (await api.get<{ jobs: Job[] }>("knowledge/jobs", { bot, limit: NEWEST })).jobs;
    const older = open.filter((id) => !listed.some((job) => job.id === id));
    const rest = await Promise.all(older.map((id) => api.get<Job>(`knowledge/jobs/${id}`)));
    return [...listed, ...rest].filter((job) => !job.finishedAt || open.includes(job.id));
  }

  async function poll(): Promise<void> {
    const request = ++latest;
    clearTimeout(timer);
    const { found, error } = await read(openIds()).then(
      (found) => ({ found, error: null }),
      (error: unknown) => ({ found: [], error }),
    );
    if (request !== latest) return;
    found.forEach(take);
    if (found.some((job) => job.finishedAt)) onChange();
    const isWaiting = openIds().length > 0;
    jobs.error = isWaiting ? error : null;
    if (isWaiting) timer = window.setTimeout(() => void poll(), error ? RETRY_MS : POLL_MS);
  }

  void poll();
  onScopeDispose(() => {
    latest++;
    clearTimeout(timer);
  });
  return jobs;
}
