/** A chime and a browser notification, as this browser's user has chosen. */

import { reactive, ref, watch } from "vue";
import { Saved } from "../../stores/saved";

export type Occasion = "waiting" | "message";

const CHIMES_HZ: Record<Occasion, number[]> = { waiting: [659, 784, 1047], message: [880, 1175] };
const NOTE_SECONDS = 0.13;
const FADE_SECONDS = 0.45;
const QUIET_MS = 1500;

const defaults = { sound: true, notifications: false };
const saved = new Saved<typeof defaults>("desk-alerts");
export const alertSettings = reactive({ ...defaults, ...saved.read() });
saved.follow((settings) => Object.assign(alertSettings, settings));
watch(alertSettings, () => saved.write({ ...alertSettings }));

/** Browsers notify only for HTTPS pages and localhost. */
const canNotify = isSecureContext && "Notification" in window;
export const permission = ref(canNotify ? Notification.permission : "unavailable");

let context: AudioContext | undefined;
let isUnlocked = false;
let chimedAt = 0;
let restTimer: number | undefined;

/** Call from a click. */
export async function allowNotifications(): Promise<void> {
  permission.value = await Notification.requestPermission();
  alertSettings.notifications = permission.value === "granted";
}

/** A browser plays nothing until the page has had a click or a key. Call from one. */
export function unlockSound(): void {
  if (!isUnlocked) wakeBriefly();
}

/** A running context keeps the audio device and its threads busy. */
function wakeBriefly(): AudioContext {
  const audio = (context ??= new AudioContext());
  void audio.resume().then(() => (isUnlocked = true));
  clearTimeout(restTimer);
  restTimer = window.setTimeout(() => void audio.suspend(), QUIET_MS);
  return audio;
}

export function chime(occasion: Occasion): void {
  const audio = wakeBriefly();
  // A locked context would keep the notes, and play them all at the next click.
  if (!isUnlocked && audio.state !== "running") return;
  for (const [index, frequency] of CHIMES_HZ[occasion].entries()) {
    const start = audio.currentTime + index * NOTE_SECONDS;
    const volume = new GainNode(audio, { gain: 0 });
    volume.gain.setValueAtTime(0, start);
    volume.gain.linearRampToValueAtTime(0.18, start + 0.01);
    volume.gain.exponentialRampToValueAtTime(0.001, start + FADE_SECONDS);
    const tone = new OscillatorNode(audio, { frequency });
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + FADE_SECONDS);
  }
}

interface Notice {
  title: string;
  body: string;
  /** A later notice with the same tag replaces it. */
  tag: string;
  open: () => void;
}

export function alertOf(occasion: Occasion, { title, body, tag, open }: Notice): void {
  if (alertSettings.sound && Date.now() - chimedAt > QUIET_MS) {
    chimedAt = Date.now();
    chime(occasion);
  }
  if (!alertSettings.notifications || !canNotify || document.hasFocus()) return;
  try {
    const notification = new Notification(title, { body, tag, silent: true });
    notification.onclick = () => {
      window.focus();
      notification.close();
      open();
    };
  } catch {
    // Chrome on Android notifies only from a service worker.
    permission.value = "unavailable";
  }
}
