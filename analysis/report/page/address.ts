// The whole view stands in the address, as `#/class?name=App&at=after:7`, so that links, reloading, Back and
// Forward all work. Nothing else holds a choice of the reader's. The build needs only Debian's packages, which include
// no router for React.
import { useSyncExternalStore } from "react";

/** An empty or undefined value leaves its parameter out. */
export type Parameters = Record<string, string | number | undefined>;

/** These follow the reader from view to view. */
const lasting = ["at", "from", "to"];

function subscribe(listener: () => void) {
  addEventListener("popstate", listener);
  return () => removeEventListener("popstate", listener);
}

function parse(hash: string) {
  const [, view, query] = hash.match(/^#?\/?([^?]*)\??(.*)$/s)!;
  return { view, parameters: new URLSearchParams(query) };
}

/** Draws the component again whenever the address changes. */
export const useAddress = () => parse(useSyncExternalStore(subscribe, () => location.hash));

function format(view: string, parameters: Parameters): string {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined && value !== "");
  const query = new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString().replaceAll("%3A", ":");
  return `#/${view}${query && "?"}${query}`;
}

/** The address of another view. */
export function addressOf(view: string, parameters: Parameters = {}): string {
  const now = parse(location.hash).parameters;
  return format(view, { ...Object.fromEntries(lasting.map((key) => [key, now.get(key) ?? undefined])), ...parameters });
}

/** The address of this view with some parameters changed. */
export function addressWith(changes: Parameters): string {
  const { view, parameters } = parse(location.hash);
  return format(view, { ...Object.fromEntries(parameters), ...changes });
}

/** A small step, such as a typed letter, should `replace` the last one: Back then undoes them together. */
export function go(address: string, how: "push" | "replace" = "push"): void {
  if (address === location.hash) return;
  if (how === "push") history.pushState(null, "", address);
  else history.replaceState(history.state, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Like `useState`, but in the address. */
export function useParameter(key: string, fallback = "", how: "push" | "replace" = "push"): [string, (value: string) => void] {
  const value = useAddress().parameters.get(key) ?? fallback;
  return [value, (next) => go(addressWith({ [key]: next === fallback ? undefined : next }), how)];
}

/** The same for one of some choices, of which the first is the default. */
export function useChoice<Choice extends string>(key: string, choices: readonly Choice[]): [Choice, (choice: Choice) => void] {
  const [value, set] = useParameter(key, choices[0]);
  return [choices.find((each) => each === value) ?? choices[0], set];
}
