// Numbers as the command line writes them, and the colours that mean the same throughout the page.

const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

export const count = (number: number): string => Math.round(number).toLocaleString("en-US");
export const counted = (number: number, noun: string): string => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);
/** `GC overhead` for `gc_overhead`. */
export const words = (name: string): string => capital(name.replaceAll("_", " ").replace(/\bgc\b/, "GC"));

export function size(bytes: number): string {
  let unit = 0;
  for (; bytes >= 1023.95; ++unit) bytes /= 1024;
  return `${bytes.toFixed(unit === 0 ? 0 : 1)} ${units[unit]}`;
}

export function time(ns: number): string {
  const ms = ns / 1e6;
  if (ms < 999.95) return `${ms.toFixed(ms < 0.995 ? 2 : 1)} ms`;
  if (ms < 600_000) return `${(ms / 1000).toFixed(2)} s`;
  const seconds = Math.floor(ms / 1000);
  const pair = (number: number) => String(Math.floor(number) % 60).padStart(2, "0");
  return `${Math.floor(seconds / 3600)}:${pair(seconds / 60)}:${pair(seconds)}`;
}

/** A slow leak is told by the minute or by the hour. */
export function rate(bytesPerSecond: number): string {
  if (bytesPerSecond >= 1024) return `${size(bytesPerSecond)} a second`;
  return bytesPerSecond * 60 >= 1024 ? `${size(bytesPerSecond * 60)} a minute` : `${size(bytesPerSecond * 3600)} an hour`;
}

export function percent(share: number): string {
  if (!(share > 0)) return "0%";
  if (share < 1 && share > 0.9995) return "over 99.9%";
  return `${share >= 0.01 ? (100 * share).toFixed(1) : (100 * share).toPrecision(2)}%`;
}

export function signed(number: number, magnitude: (number: number) => string): string {
  return number === 0 ? "0" : (number > 0 ? "+" : "−") + magnitude(Math.abs(number));
}

export const amount = ({ objects, bytes }: { objects: number; bytes: number }): string => `${size(bytes)} in ${counted(objects, "object")}`;

export interface State { side: "before" | "after"; collection: number }

/** Reads `after:7`. */
export function parseState(name: string | null | undefined): State | undefined {
  const found = name?.match(/^(before|after):(\d+)$/);
  return found ? { side: found[1] as State["side"], collection: Number(found[2]) } : undefined;
}

/** `after collection 7` for `after:7`. */
export const stateText = (name: string | null | undefined): string => name?.replace(":", " collection ") ?? "in the dump";

/** Its groups are what stands before a name's package, the package, and the rest. */
export const packagePattern = /^(|.*?\s)((?:[a-z_][a-z0-9_]*\.)+)([A-Z].*)$/s;

/** `HashMap.put (HashMap.java:7)` for `java.util.HashMap.put (HashMap.java:7)`. */
export const withoutPackage = (name: string): string => name.replace(packagePattern, "$1$3");

export const seriesColour = (place: number): string => `var(--series-${place % 6})`;
export const spaceColour = (space: number): string => `var(--space-${space})`;
