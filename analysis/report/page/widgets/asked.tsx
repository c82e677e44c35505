// Stands in for an answer until it has come: its progress, why there is none, or how to get it.
import { ReactNode, useRef } from "react";
import { useParameter } from "../address";
import { answerOf, Asking, useAsking } from "../answers/asking";
import { useInput } from "../answers/input";
import { heldOverview } from "../answers/offline";
import { isTrace, Overview, TraceOverview } from "../answers/overview";
import { AnswerTo, ParametersOf, QuestionName } from "../answers/questions";
import { capital } from "../format";
import { Note } from "./parts";

const forShell = (word: string): string =>
  (/^\w[\w./+-]*$/.test(word) ? word : `'${word.replace(/^-/, "./-").replaceAll("'", "'\\''")}'`);

/** `what` is what the file of `report` lacks. */
export function OpenHint({ what = "this" }: { what?: string }) {
  return <p className="hint">This file does not hold {what}. To go on, run <code>heapreel open {forShell(heldOverview!.name)}</code></p>;
}

export function Unanswered<Name extends QuestionName>({ asking }: { asking: Asking<Name> }) {
  const { reply } = asking;
  if (reply.is === "answered") return null;
  if (reply.is === "not held") return <OpenHint />;
  const progress = reply.is === "pending" ? reply.progress : undefined;
  const text = reply.is === "failed" ? reply.error : reply.is === "cancelled" ? "cancelled" : progress?.work ?? "asking";
  // The button stays the same element throughout, and so keeps the focus.
  return (
    <div className={`unanswered ${reply.is}`} role="status" aria-busy={reply.is === "pending"}>
      {reply.is === "pending" && <progress aria-label={text} value={progress?.total ? progress.done / progress.total : undefined} />}
      <span>{/^\S*[./]/.test(text) ? text : capital(text)}{reply.is === "pending" ? "…" : "."}</span>
      <button className="plain" onClick={reply.is === "pending" ? asking.cancel : asking.ask}>{reply.is === "pending" ? "Cancel" : "Ask again"}</button>
    </div>
  );
}

/** While more rows of the same answer are on their way, the first ones stay. */
export function Asked<Name extends QuestionName>({ question, of, children }:
  { question: Name; of: ParametersOf<Name>; children(answer: AnswerTo<Name>): ReactNode }) {
  const asking = useAsking(question, of);
  const subject = JSON.stringify([question, { ...of, limit: 0, offset: 0 }]);
  const shown = useRef<{ subject: string; answer?: AnswerTo<Name> }>({ subject });
  const keeps = shown.current.subject === subject && asking.reply.is === "pending";
  shown.current = { subject, answer: keeps ? shown.current.answer : answerOf(asking) };
  return <>{shown.current.answer && children(shown.current.answer)}<Unanswered asking={asking} /></>;
}

/** Above so many objects, a question that the reader may not want would hold up those that they do. */
const manyObjects = 5_000_000;

/** Shows a button in place of `children` if they would go through many `objects`, until it is pressed. */
export function IfWanted({ parameter, label, objects, children }: { parameter: string; label: string; objects: number; children: ReactNode }) {
  const [isWanted, want] = useParameter(parameter, "", "replace");
  return isWanted || objects <= manyObjects ? <>{children}</> : <p><button className="plain" onClick={() => want("yes")}>{label}</button></p>;
}

export function WithOverview({ children }: { children(overview: Overview): ReactNode }) {
  const { overview, askingOverview, outline } = useInput();
  if (overview) return <>{children(overview)}</>;
  if (!outline.is_dump && outline.collections.length === 0) return <p className="hint">Waiting for the first state of the heap…</p>;
  return <Unanswered asking={askingOverview} />;
}

export function WithTrace({ children }: { children(trace: TraceOverview): ReactNode }) {
  return (
    <WithOverview>
      {(overview) => (isTrace(overview) ? children(overview) : <Note>A heap dump holds one moment, and this needs a recorded trace.</Note>)}
    </WithOverview>
  );
}
