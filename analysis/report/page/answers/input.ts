// What every view may know of the input: its outline at once, and its overview when that is ready.
import { createContext, useContext, useEffect, useRef, useState } from "react";
import { answerOf, Asking, useAsking } from "./asking";
import { Overview } from "./overview";
import { Outline } from "./questions";
import { askServer } from "./server";

const lookEveryMs = 1000;
/** A new overview shares the machine with the recorded JVM, so it is made at most a fifth of the time. */
const restPerWork = 4;

export interface Input { outline: Outline; overview: Overview | undefined; askingOverview: Asking<"overview"> }

export const InputContext = createContext<Input | null>(null);
export const useInput = (): Input => useContext(InputContext)!;

/** Follows a trace that may still grow. */
export function useLatestOutline(first: Outline): Outline {
  const [outline, setOutline] = useState(first);
  useEffect(() => {
    if (!outline.may_grow) return;
    const timer = setInterval(async () => {
      const reply = await askServer("outline", {});
      const latest = reply.is === "answered" ? reply.answer : { ...outline, is_live: false, may_grow: false };
      if (revisionOf(latest) !== revisionOf(outline)) setOutline(latest);
    }, lookEveryMs);
    return () => clearInterval(timer);
  }, [outline]);
  return outline;
}

const revisionOf = (outline: Outline): string => `${outline.collections.at(-1)?.[0]} ${outline.is_live} ${outline.may_grow}`;

/** While a newer overview is being made, the one before it stays. */
export function useLatestOverview(outline: Outline): Input {
  const [revision, setRevision] = useState(revisionOf(outline));
  const askingOverview = useAsking("overview", { revision });
  const overview = useRef<Overview>();
  overview.current = answerOf(askingOverview) ?? overview.current;

  const { is } = askingOverview.reply;
  const restUntil = useRef(0);
  useEffect(() => {
    const start = performance.now();
    return () => {
      if (is === "pending") restUntil.current = performance.now() + restPerWork * (performance.now() - start);
    };
  }, [is]);
  useEffect(() => {
    if (is === "pending" || is === "cancelled") return;
    const timer = setTimeout(() => setRevision(revisionOf(outline)), outline.is_live ? restUntil.current - performance.now() : 0);
    return () => clearTimeout(timer);
  }, [is, outline]);
  return { outline, overview: overview.current, askingOverview };
}
