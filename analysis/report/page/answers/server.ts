// Asks `heapreel open`. analysis/explorer/server.h describes the protocol.
import { AnswerTo, ParametersOf, Progress, QuestionName, Reply } from "./questions";

/** A Java `long` may have more digits than a JavaScript number keeps, and then stays text. */
function exactly(_key: string, value: unknown, context?: { source?: string }): unknown {
  return typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source ?? "") ? context!.source : value;
}

async function* linesOf(response: Response): AsyncGenerator<string> {
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = part.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    yield* lines;
  }
}

export async function askServer<Name extends QuestionName>(name: Name, parameters: ParametersOf<Name>, signal?: AbortSignal,
  onProgress?: (progress: Progress) => void): Promise<Reply<AnswerTo<Name>>> {
  const body = JSON.stringify(parameters, (_, value) => (typeof value === "number" ? String(value) : value));
  try {
    const response = await fetch(`ask/${name}`, { method: "POST", body, signal, headers: { "Content-Type": "application/json" } });
    if (!response.ok) return { is: "failed", error: (await response.text()).trim() || response.statusText };
    let reply: Reply<AnswerTo<Name>> | undefined;
    for await (const line of linesOf(response)) {
      const { progress, answer, error } = JSON.parse(line, name === "sql" ? exactly : undefined);
      if (progress) onProgress?.(progress);
      else reply = answer ? { is: "answered", answer } : { is: "failed", error };
    }
    if (reply) return reply;
  } catch {
    if (signal?.aborted) return { is: "cancelled" };
  }
  return { is: "failed", error: "heapreel does not answer. If 'heapreel open' has ended, run it again and use its new URL" };
}
