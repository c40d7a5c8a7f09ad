/** What a message holds, in the shapes that FshareIM's clients read and write. */

import { fromBase64 } from "./base64";

export const TEXT = 1;
export const VOICE = 2;
export const IMAGE = 3;
export const LOCATION = 4;
export const FILE = 5;
export const VIDEO = 6;
export const STICKER = 7;
export const RECALLED = 80;
export const TIP = 90;
export const TYPING = 91;
export const GROUP_CREATED = 104;
export const MEMBERS_ADDED = 105;
export const MEMBERS_REMOVED = 106;
export const MEMBER_LEFT = 107;
export const GROUP_DISSOLVED = 108;
export const OWNER_CHANGED = 109;
export const GROUP_RENAMED = 110;
export const CALL = 400;

export const MEDIA_TYPE = { image: 1, file: 4, portrait: 5 } as const;
export const MENTION = { none: 0, some: 1, all: 2 } as const;

/** In Unicode code points, which is how the server counts. */
export const MAX_TEXT_LENGTH = 65_536;

const LAST_PLAIN_TYPE = 9;
const FILE_PREFIX = "[文件] ";

export interface Content {
  type: number;
  searchableContent: string;
  content?: string;
  /** Base64. */
  binaryContent?: string;
  mediaType?: number;
  remoteMediaUrl?: string;
  mentionedType?: number;
  mentionedTargets?: string[];
}

export function isGroupNotice({ type }: Content): boolean {
  return type >= GROUP_CREATED && type <= GROUP_RENAMED;
}

/** The server's words rather than a person's: drawn as a centred line, and never unread. */
export function isNotice(content: Content): boolean {
  return content.type === RECALLED || content.type === TIP || isGroupNotice(content);
}

/** Other types, such as typing and call control, are signals between clients. */
export function isShown(content: Content): boolean {
  const { type } = content;
  return (type >= 0 && type <= LAST_PLAIN_TYPE) || type === CALL || isNotice(content);
}

export function mentions({ mentionedType, mentionedTargets }: Content, userId: string): boolean {
  if (mentionedType === MENTION.some) return mentionedTargets?.includes(userId) ?? false;
  return mentionedType === MENTION.all;
}

export function textContent(text: string): Content {
  return { type: TEXT, searchableContent: text };
}

export function recalledContent(operator: string): Content {
  return { type: RECALLED, searchableContent: "", content: operator };
}

export function imageContent(thumbnail: string): Content {
  const mediaType = MEDIA_TYPE.image;
  return { type: IMAGE, searchableContent: "[图片]", mediaType, binaryContent: thumbnail };
}

export function fileContent({ name, size }: File): Content {
  const mediaType = MEDIA_TYPE.file;
  return { type: FILE, searchableContent: FILE_PREFIX + name, mediaType, content: String(size) };
}

export function fileNameOf({ searchableContent }: Content): string {
  return searchableContent.replace(/^\[文件\] ?/, "");
}

/** A number from the JSON in `content`, such as a voice message's `duration`. */
export function numberIn({ content = "" }: Content, key: string): number | null {
  const value = parseObject(() => content)[key];
  const number = typeof value === "string" ? parseFloat(value) : value;
  return typeof number === "number" && Number.isFinite(number) ? number : null;
}

/** The group's name and the members that a group notice speaks of. */
export function noticeDetails({ binaryContent = "" }: Content): { name: string; ids: string[] } {
  const { n, ms } = parseObject(() => new TextDecoder().decode(fromBase64(binaryContent)));
  return { name: typeof n === "string" ? n : "", ids: Array.isArray(ms) ? ms.map(String) : [] };
}

/** Another client wrote the JSON, so it may be anything. */
function parseObject(read: () => string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(read()) as object) };
  } catch {
    return {};
  }
}
