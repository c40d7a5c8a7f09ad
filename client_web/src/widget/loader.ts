/** `/widget.js`: the host page's side of the widget. It must stay under 5 KB. */

import { readAll, write } from "./hostStorage";
import { button, drawButton, drawFrame, phone, root, shadow } from "./launcher";
import { CHATTED, TAB, type Details, type FromFrame, type ToFrame } from "./messages";

interface User {
  userId: string;
  /** A function is called each time a token is needed. */
  token: string | (() => string | Promise<string>);
}

type Waiting = (feida: object) => void;

/** The server wraps the script in a function that takes this. */
declare const WIDGET: {
  bot: string;
  guests: boolean;
  /** Going by the request's Referer. What enforces it is the frame's own policy. */
  allowed: boolean;
  colour: string;
  language: string;
};
declare const window: Window & { Feida?: Waiting[] | object };

const OPEN = `${TAB}open`;
/** Written and removed at once, which tells the site's other tabs who is signed in now. */
const USER = "user";
const NOBODY = " ";
const MONTH_MS = 3e9;

function install(script: HTMLScriptElement, waiting: Waiting[]): void {
  const { bot, guests, allowed, colour, language } = WIDGET;
  const { href: base, origin: server } = new URL(".", script.src);
  const prefix = `feida:${base}${bot}:`;
  const isAllowed = allowed || server === location.origin;
  /** A page or title counts only until the next `update`. The other details stay. */
  let latest: Details | undefined = script.dataset;
  let details = latest;
  let user: User | undefined;
  let token = "";
  let frame: HTMLIFrameElement | undefined;
  let opener: HTMLElement | undefined;
  let isOpen = false;
  let isReady = false;
  let unread = 0;

  function post(message: ToFrame): void {
    if (isReady) frame?.contentWindow?.postMessage(message, server);
  }

  function draw(): void {
    if (!isAllowed || !(guests || user)) {
      root.remove();
      return;
    }
    // Beside the body, which some sites replace or transform.
    if (!root.isConnected) document.documentElement.append(root);
    const wishes = [details.language, language, document.documentElement.lang, navigator.language];
    const zh = /^zh/i.test(wishes.find((tag = "") => /^(en|zh)/i.test(tag)) ?? "");
    const title = zh ? "在线客服" : "Chat";
    const hasChatted = Date.now() - Number(readAll(prefix)[CHATTED]) < MONTH_MS;
    if (!frame && (isOpen || (hasChatted && document.readyState === "complete"))) {
      frame = document.createElement("iframe");
      frame.src = `${base}widget?bot=${bot}&host=${location.origin}`;
      shadow.append(frame);
    }
    const count = unread ? (zh ? `，${unread} 条未读` : `, ${unread} unread`) : "";
    drawButton(colour, isOpen, unread, title + count);
    if (frame) {
      frame.title = title;
      drawFrame(frame, isOpen, isReady);
    }
    post({
      ...details,
      // A query string or a fragment may hold a secret.
      page: location.origin + location.pathname,
      title: document.title,
      ...latest,
      type: "state",
      open: isOpen,
      language: zh ? "zh" : "en",
      colour,
      guests,
    });
  }

  function show(open: boolean): void {
    const focused = shadow.activeElement;
    if (open && !focused) opener = document.activeElement as HTMLElement;
    isOpen = open;
    write(prefix, OPEN, open ? "1" : "");
    draw();
    if (open) frame?.focus();
    else if (focused) {
      button.focus();
      if (focused !== button) opener?.focus();
      opener = undefined;
    }
  }

  function restart(): void {
    frame?.remove();
    frame = undefined;
    isReady = button.hidden = false;
    unread = 0;
    draw();
  }

  function leave(): void {
    if (token) {
      navigator.sendBeacon(`${base}api/public/widgets/${bot}/sign-out`, JSON.stringify({ token }));
    }
    user = undefined;
    token = "";
    details = { ...details, name: "" };
    latest = {};
    show(false);
    for (const key in readAll(prefix)) write(prefix, key);
    restart();
  }

  function announce(userId: string): void {
    write(prefix, USER, userId);
    write(prefix, USER);
  }

  function identify(next: User): void {
    const { userId, token: given } = next;
    if (!userId || !given) throw Error("Feida.identify needs userId and token");
    if (user && user.userId !== userId) leave();
    if (user?.token === given) return;
    user = { userId, token: given };
    if (typeof given === "string") token = given;
    announce(userId);
    restart();
  }

  async function greet(): Promise<void> {
    const [asking, given] = [frame, user?.token];
    const fresh = await Promise.resolve()
      .then(() => (typeof given === "function" ? given() : given))
      .catch(console.error);
    if (asking !== frame) return;
    token = fresh ?? "";
    isReady = true;
    draw();
    // The focus that it was given went with its blank first page.
    if (shadow.activeElement === frame) frame.contentWindow?.focus();
    post({ type: "start", user: user && { userId: user.userId, token }, saved: readAll(prefix) });
  }

  addEventListener("message", ({ source, origin, data }: MessageEvent<FromFrame>) => {
    if (source !== frame?.contentWindow || origin !== server) return;
    if (data.type === "ready") void greet();
    if (data.type === "close") show(false);
    if (data.type === "restart") restart();
    if (data.type === "store") write(prefix, data.key, data.value);
    if (data.type === "unread") {
      unread = data.count;
      draw();
    }
  });
  addEventListener("storage", ({ key, newValue: value }) => {
    if (!key?.startsWith(prefix)) return;
    if (key !== prefix + USER) post({ type: "stored", key: key.slice(prefix.length), value });
    else if (value === NOBODY || (value && user && value !== user.userId)) leave();
  });
  // A page that Back brings out of memory may be from before a sign-out.
  addEventListener("pageshow", ({ persisted }) => (persisted ? restart() : draw()));
  phone.onchange = draw;
  button.onclick = () => show(!isOpen);
  button.onkeydown = ({ key }) => key !== "Escape" || show(false);

  const feida = (window.Feida = {
    open: () => show(true),
    close: () => show(false),
    identify,
    signOut() {
      leave();
      announce(NOBODY);
    },
    update(changed?: Details) {
      latest = changed;
      details = { ...details, ...changed };
      draw();
    },
    push: (act: Waiting) => act(feida),
  });

  if (!isAllowed) {
    console.error(
      `Feida: ${location.origin} is not an allowed site for "${bot}". Add it at ${base}console#/widget`,
    );
  } else if (!guests) console.info("Feida: no guests here; waiting for identify().");
  isOpen = !phone.matches && OPEN in readAll(prefix);
  if (script.dataset.token) identify(script.dataset as unknown as User);
  waiting.forEach(feida.push);
  draw();
}

const before = window.Feida ?? [];
if (Array.isArray(before))
  install(document.currentScript as HTMLScriptElement, before as Waiting[]);
