import { lazy } from "./lazy";

export interface DiffProps {
  before: string;
  after: string;
  /** Names it for a screen reader. */
  label?: string;
}

/** The lines that differ between two texts, with a few around them. */
export const Diff = lazy<DiffProps>(async () => (await import("./DiffLines")).DiffLines);
/** A whole text, with its lines numbered. */
export const Source = lazy<{ text: string; label?: string }>(async () => (await import("./DiffLines")).SourceLines);
