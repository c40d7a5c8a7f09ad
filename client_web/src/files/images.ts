/** Small JPEG copies of a picture: thumbnails and portraits. */

/** The kinds that every client can show. Others, SVG above all, travel as files. */
export const IMAGE_TYPES = ["image/jpeg", "image/png", "image/gif", "image/webp"];

const THUMBNAIL_PX = 320;
const PORTRAIT_PX = 256;
/** A panorama or a long screenshot is cropped to this, so that something can be made out. */
const MAX_THUMBNAIL_RATIO = 2.5;

/** Base64, or null if the file is not a picture. */
export async function thumbnailOf(file: File): Promise<string | null> {
  const canvas = await shrink(file, THUMBNAIL_PX, MAX_THUMBNAIL_RATIO);
  return canvas?.toDataURL("image/jpeg", 0.7).replace(/^.*,/, "") ?? null;
}

/** A square, or null if the file is not a picture. */
export async function portraitOf(file: File): Promise<File | null> {
  const canvas = await shrink(file, PORTRAIT_PX, 1);
  if (!canvas) return null;
  const type = "image/jpeg";
  const blob = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve, type, 0.9));
  return blob && new File([blob], "portrait.jpg", { type });
}

/** Browsers go by a picture's bytes, so this also suits another client's PNG. */
export function thumbnailUrl(base64: string | undefined): string | undefined {
  return base64 ? `data:image/jpeg;base64,${base64}` : undefined;
}

async function shrink(file: File, side: number, maxRatio: number) {
  if (!IMAGE_TYPES.includes(file.type)) return null;
  const bitmap = await createImageBitmap(file).catch(() => null);
  if (!bitmap) return null;
  const width = Math.min(bitmap.width, bitmap.height * maxRatio);
  const height = Math.min(bitmap.height, bitmap.width * maxRatio);
  const scale = Math.min(1, side / Math.max(width, height));
  const canvas = document.createElement("canvas");
  canvas.width = Math.round(width * scale);
  canvas.height = Math.round(height * scale);
  const pen = canvas.getContext("2d");
  if (pen) {
    // JPEG has no transparency, which would otherwise turn black.
    pen.fillStyle = "#fff";
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.imageSmoothingQuality = "high";
    const [left, top] = [(bitmap.width - width) / 2, (bitmap.height - height) / 2];
    pen.drawImage(bitmap, left, top, width, height, 0, 0, canvas.width, canvas.height);
  }
  bitmap.close();
  return canvas;
}
