// Asks a question for as long as some part of the page wants its answer, and keeps the latest answers.
import { useMemo, useSyncExternalStore } from "react";
import { askOffline, isServed } from "./offline";
import { AnswerTo, ParametersOf, QuestionName, Reply } from "./questions";
import { askServer } from "./server";

const mostKept = 200;

export class Asking<Name extends QuestionName> {
  reply: Reply<AnswerTo<Name>>;
  private readonly listeners = new Set<() => void>();
  private request: AbortController | undefined;

  constructor(private readonly name: Name, private readonly parameters: ParametersOf<Name>) {
    this.reply = isServed ? { is: "pending" } : askOffline(name, parameters);
  }

  /** The first listener starts the question, and the last to leave cancels it. */
  readonly subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    if (isServed && this.listeners.size === 1 && this.reply.is !== "answered") this.ask();
    return () => {
      this.listeners.delete(listener);
      if (this.listeners.size === 0) this.request?.abort();
    };
  };

  readonly ask = () => {
    const request = (this.request = new AbortController());
    const update = (reply: Reply<AnswerTo<Name>>) => {
      if (request !== this.request) return;
      this.reply = reply;
      for (const listener of this.listeners) listener();
    };
    update({ is: "pending" });
    void askServer(this.name, this.parameters, request.signal, (progress) => update({ is: "pending", progress })).then(update);
  };

  readonly cancel = () => this.request?.abort();
}

/** The least recently used first. */
const kept = new Map<string, Asking<any>>();

/** Draws the component again whenever the reply changes. */
export function useAsking<Name extends QuestionName>(name: Name, parameters: ParametersOf<Name>): Asking<Name> {
  const key = JSON.stringify([name, parameters]);
  const asking = useMemo(() => {
    const found: Asking<Name> = kept.get(key) ?? new Asking(name, parameters);
    kept.delete(key);
    // An overview is large, and the page holds on to the one that it shows.
    if (name !== "overview") kept.set(key, found);
    if (kept.size > mostKept) kept.delete(kept.keys().next().value!);
    return found;
  }, [key]);
  useSyncExternalStore(asking.subscribe, () => asking.reply);
  return asking;
}

export const answerOf = <Name extends QuestionName>({ reply }: Asking<Name>): AnswerTo<Name> | undefined =>
  (reply.is === "answered" ? reply.answer : undefined);
