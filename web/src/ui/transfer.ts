// Files on their way between the person's machine and the page.

export function download(href: string, filename: string) {
  Object.assign(document.createElement("a"), { href, download: filename }).click();
}

export function base64Of(blob: Blob) {
  return new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
