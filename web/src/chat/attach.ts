// Turns chosen, pasted and dropped files into attachments.
import type { Signal } from "@preact/signals";
import { base64Of } from "../ui/transfer";
import type { Attachment } from "../wire/types";

export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MOST_IMAGES = 4;
const MOST_BYTES = 3.75 * 2 ** 20;
const SHRUNK_SIDE = 2000;

/** Adds every file that can be sent, and then throws about those that cannot. */
export async function attach(images: Signal<Attachment[]>, files: File[]) {
  const problems = new Set<string>();
  for (const file of files) {
    try {
      if (images.value.length >= MOST_IMAGES) throw new Error(`A message can carry ${MOST_IMAGES} images.`);
      const image = await read(file);
      images.value = [...images.value, image];
    } catch (error) {
      problems.add((error as Error).message);
    }
  }
  if (problems.size > 0) throw new Error([...problems].join(" "));
}

async function read(file: File): Promise<Attachment> {
  const bitmap = IMAGE_TYPES.includes(file.type) && (await createImageBitmap(file).catch(() => undefined));
  if (!bitmap) throw new Error(`${file.name} is not a PNG, JPEG, GIF or WebP image.`);
  const blob = file.size > MOST_BYTES ? await shrink(bitmap) : file;
  bitmap.close();
  return { mimeType: blob.type, content: await base64Of(blob) };
}

function shrink(bitmap: ImageBitmap) {
  const scale = Math.min(1, SHRUNK_SIDE / Math.max(bitmap.width, bitmap.height));
  const canvas = new OffscreenCanvas(Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale));
  const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  // JPEG would make what is transparent black.
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 });
}
