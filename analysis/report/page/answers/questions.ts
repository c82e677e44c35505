// Every question that the page asks, and its answer. analysis/explorer answers them all, and offline.ts a few.
import { Amount, Caveat, Named, Overview, Picture, Step } from "./overview";

export type OutlineCollection = [number: number, kind: string, start_ns: number, has_before: boolean];
/** What is known of the input at once. `collections` are those whose states can be asked about. */
export interface Outline {
  name: string; is_dump: boolean; is_live: boolean; may_grow: boolean; collections: OutlineCollection[];
}

/** An answer with only its first rows. */
export interface Rows { row_count: number; caveats: Caveat[] }

export interface Group extends Amount { key: string[] }
export interface Groups extends Rows { state: string | null; total: Amount; groups: Group[] }

/** `type` is the class with what tells the object apart: `byte[24]`. `field` is its dominator's, or else its holder. */
export interface HeapObject { id: number; type: string; bytes: number; retained: Amount; field: string | null; summary: string | null }
export interface Objects { objects: HeapObject[]; row_count: number }

export interface ObjectFacts {
  object: HeapObject; address: string; space: string | null; reach: string; holder: string | null;
  dominator: HeapObject | null; steps: Step[];
  /** `collection` is the first that saw it. Without `is_known` it may be older. */
  birth: { collection: number; is_known: boolean; thread: string | null; frames: string[] } | null;
}

// From here on, the answers are those of the commands' JSON.
export interface Content { class: string | null; id: number | null; summary: string | null }
export interface Field extends Content { field: string; declared_by: string; static: boolean }
export interface Entry extends Content { index?: number; key_class?: string | null; key_id?: number | null; key_summary?: string | null }
export interface Shown extends Rows { value: unknown; is_cut: boolean; fields: Field[]; entries?: Entry[] }

export interface Referrer { strength: string; id: number | null; class: string; slot: string }
export interface Owner { holder: string; strength: string; certain: boolean; by_way_of: string | null; steps: Step[] }
export interface WhatIf extends Rows {
  freed: Amount; still_soft: Amount; cuts: { field: string; references: number; freed_alone: Amount }[]; classes: (Amount & { class: string })[];
}

export interface Local { id: number; class: string; summary: string | null; retained_bytes: number; certain: boolean }
export interface Thread {
  name: string; id: number | null; state: string | null; daemon: boolean | null; retained_bytes: number;
  frames: { frame: string; retained_bytes: number; locals: Local[] }[]; other_locals: Local[];
}
export interface WasteRow {
  kind: string; wasted_bytes: number; objects: number; holder: string | null; class: string; example: string | null; example_id: number | null;
}
export interface Waste extends Rows { total: Amount; wasted_bytes: number; kinds: { kind: string; wasted_bytes: number }[]; rows: WasteRow[] }

export interface Fates { born: Amount; died: Amount; survived: Amount; temporary?: Amount }
/** Only the file of `report` has `reachable_change_bytes`, and only a server `temporary`. */
export interface DiffGroup extends Fates { key: string[]; change_bytes: number; reachable_change_bytes?: number }
export interface LifeEvent { state: string; time_ns: number; event: string; address: string; space: string }

/** `at` is a state's name, which a dump does not have. */
interface At { at?: string; limit?: number }
/** `where.class` and the like keep the objects that have that label. `scope` is `all` to count garbage too. */
export interface Selection extends At { scope?: string; [where: `where.${string}`]: string }
interface OfObject extends At { id: string }

export interface Questions {
  outline: [{}, Outline];
  /** `revision` only tells one question from the next while the trace grows. */
  overview: [{ revision: string }, Overview];
  /** `by` is classifiers joined by commas. `match` keeps the groups that have it in a label. */
  groups: [Selection & { by: string; match?: string }, Groups];
  members: [Selection, Objects & { only_sampled: boolean }];
  picture: [At, Named & { picture: Picture }];
  object: [OfObject, ObjectFacts | { object: null }];
  dominated: [At & { id?: string }, Objects & { total: Amount }];
  retained: [OfObject, Groups];
  show: [OfObject & { offset: number }, Shown];
  referrers: [OfObject, Rows & { rows: Referrer[] }];
  why: [OfObject, Rows & { owners: Owner[] }];
  whatif: [At & { fields: string }, WhatIf];
  threads: [At, Rows & { threads: Thread[]; retained: Amount; total: Amount }];
  waste: [At, Waste];
  sql: [At & { statement: string }, { columns: string[]; rows: unknown[][]; caveats: Caveat[] }];
  diff: [{ from: string; to: string; by: string; scope: string; limit: number }, Rows & Fates & { groups: DiffGroup[] }];
  history: [{ id: string; limit: number }, Rows & { class: string; site: string | null; exists_at_end: boolean; events: LifeEvent[] }];
}

export type QuestionName = keyof Questions;
export type ParametersOf<Name extends QuestionName> = Questions[Name][0];
export type AnswerTo<Name extends QuestionName> = Questions[Name][1];

/** `total` is 0 where it is unknown. */
export interface Progress { work: string; done: number; total: number }

export type Reply<Answer> =
  | { is: "answered"; answer: Answer }
  | { is: "pending"; progress?: Progress }
  | { is: "failed"; error: string }
  | { is: "cancelled" }
  /** The file of `report` does not hold the answer. */
  | { is: "not held" };
