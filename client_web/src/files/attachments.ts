/** From a chosen file to an attachment, or to the reason why it cannot be sent. */

import { fileContent, imageContent } from "../protocol/content";
import type { Attachment } from "../stores/uploads";
import { thumbnailOf } from "./images";

export interface UploadLimits {
  maxBytes: number;
  imagesOnly: boolean;
}

export type FileProblem = "tooLarge" | "empty" | "unreadable" | "notAnImage";

export async function attach(file: File, limits: UploadLimits): Promise<Attachment | FileProblem> {
  if (file.size > limits.maxBytes) return "tooLarge";
  if (!(await isReadable(file))) return "unreadable";
  if (file.size === 0) return "empty";
  const thumbnail = await thumbnailOf(file);
  if (thumbnail) return { file, content: imageContent(thumbnail) };
  return limits.imagesOnly ? "notAnImage" : { file, content: fileContent(file) };
}

/** A dropped folder looks like a file until it is read. */
export async function isReadable(file: File): Promise<boolean> {
  try {
    await file.slice(0, 1).arrayBuffer();
    return true;
  } catch {
    return false;
  }
}
