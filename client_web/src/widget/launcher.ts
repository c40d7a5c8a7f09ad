/**
 * The round button, and where the frame goes. Styles are set through the DOM, which every content
 * security policy allows, and a shadow root keeps the host's own away.
 */

import { inkOn } from "./ink";

const CHAT = "M6 3h12q3 0 3 3v8q0 3-3 3h-6l-5 4v-4H6q-3 0-3-3V6q0-3 3-3z";
const CLOSE = "m6 9 6 6 6-6";
const FLOATING = "position:fixed;z-index:2147483000;border:0;box-shadow:0 4px 24px #0004;";
const CARD = "right:20px;bottom:88px;width:400px;height:min(700px,100% - 108px);border-radius:16px";
const FULL = "top:0;left:0;width:100%;height:100%";

export const phone = matchMedia("(max-width:560px),(max-height:480px)");
export const root = make("feida-widget");
export const shadow = root.attachShadow({ mode: "open" });
export const button = make("button");
const badge = make("span");
const [icon, path] = ["svg", "path"].map((tag) =>
  document.createElementNS("http://www.w3.org/2000/svg", tag),
) as [SVGElement, SVGElement];

shadow.append(button);
button.append(icon, badge);
icon.append(path);
icon.setAttribute("viewBox", "0 0 24 24");
style(root, "all:initial!important");
style(icon, "display:block;fill:none;stroke:currentcolor;stroke-width:2;stroke-linejoin:round");
style(
  badge,
  "position:absolute;top:-4px;right:-4px;padding:0 7px;border-radius:11px;" +
    "background:#c42b2b;color:#fff;font:700 12px/21px Arial",
);

function make(tag: string): HTMLElement {
  return document.createElement(tag);
}

function style(element: ElementCSSInlineStyle, rules: string): void {
  element.style.cssText = rules;
}

export function drawButton(colour: string, open: boolean, unread: number, label: string): void {
  style(
    button,
    `${FLOATING}right:20px;bottom:20px;width:56px;height:56px;padding:14px;border-radius:50%;` +
      `outline-offset:3px;cursor:pointer;background:${colour};color:${inkOn(colour)}`,
  );
  button.setAttribute("aria-label", label);
  button.setAttribute("aria-expanded", String(open));
  path.setAttribute("d", open ? CLOSE : CHAT);
  badge.hidden = !unread;
  badge.textContent = unread > 9 ? "9+" : `${unread}`;
}

/** Until its page can offer a way out, even a phone's frame leaves the button in reach. */
export function drawFrame(frame: HTMLElement, open: boolean, ready: boolean): void {
  const isFull = phone.matches && ready;
  frame.hidden = !open;
  style(frame, `${FLOATING}background:#fff;${isFull ? FULL : `max-width:88%;${CARD}`}`);
  button.hidden = open && isFull;
}
