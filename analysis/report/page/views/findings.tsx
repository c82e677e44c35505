// A leak, a watched holder or a suspect, each with its holders' paths.
import { ReactNode } from "react";
import { isServed } from "../answers/offline";
import { Held, Keys, Leak, Suspect } from "../answers/overview";
import { capital, count, counted, percent, rate, size, stateText, time } from "../format";
import { sizeAxis, timeAxis } from "../widgets/axes";
import { Chart } from "../widgets/chart";
import { ClassLink, Frames, HolderLink, isField, Link, LinkState } from "../widgets/names";
import { Beside, Note } from "../widgets/parts";
import { hopFor, Path } from "../widgets/path";

function WhatCuttingFrees({ held }: { held: Held }) {
  const { length } = held.holders;
  const who = length === 1 ? "Letting go" : `Cutting ${length === 2 ? "both" : `all ${length}`} holders`;
  return (
    <>
      <b>{held.has_other_holders ? `They hold ${size(held.bytes)}, and have other holders too.` : `${who} frees ${size(held.bytes)}.`}</b>
      {isServed && held.holders.every(isField) && <> <Link to="cut" of={{ fields: held.holders.join(",") }}>See what goes.</Link></>}
    </>
  );
}

/** `details` stand beside the paths. */
function Paths({ held, blame, details }: { held: Held; blame: string; details: ReactNode }) {
  const unlisted = held.holders.length - held.routes.length;
  return (
    <>
      <Beside>
        <div className="paths">{held.routes.map((route, place) => (
          <div key={place}>
            <Path start={route.skipped > 0 ? `a root, and ${counted(route.skipped, "step")} from it` : undefined}
              hops={route.steps.map((step) => ({ ...hopFor(step), blame: step.step === route.label ? blame : undefined }))} />
            {held.holders.length > 1 && <Note>Cutting this one alone frees {size(route.freed_alone.bytes)}.</Note>}
          </div>
        ))}</div>
        <div>{held.keys && <KeyList keys={held.keys} />}{details}</div>
      </Beside>
      {unlisted > 0 && <Note>{counted(unlisted, "more holder")}: see <code>heapreel leaks</code>.</Note>}
    </>
  );
}

function KeyList({ keys }: { keys: Keys }) {
  return (
    <div className="keys">
      <h3>{keys.pattern ? <>Keys like <span className="value">{keys.pattern}</span></> : "Some keys"}</h3>
      <ul>{keys.samples.map((sample, place) => <li key={place} className="value">{sample}</li>)}</ul>
      <Note>
        {keys.pattern && `${count(keys.matching)} of the ${count(keys.read)} that were read fit that. `}
        {isField(keys.source) && <>They are the values of <HolderLink name={keys.source} />.</>}
      </Note>
    </div>
  );
}

export function LeakCard({ leak, place, duration }: { leak: Leak; place: number; duration: number }) {
  const isWatched = leak.text !== undefined;
  const { points } = leak;
  const details = (
    <>
      <h3 className="fit">Kept by <HolderLink name={leak.routes[0].holder} /></h3>
      <Chart label={`What the holder of ${leak.class} keeps, over time`} height={190} x={timeAxis} y={sizeAxis} xSpan={[0, duration]}
        series={[{ name: "", colour: "var(--leak-wash)", mark: "area", points }, { name: "", colour: "var(--leak)", mark: "dots", points }]}
        stops={points.map(([x, bytes]) => ({ x, title: `At ${time(x)}`, rows: () => [["Held", size(bytes)]] }))} />
      <Note>Before {stateText(leak.from).replace("after ", "")}, this leaves out what the entries hold. Letting go may free more than is drawn.</Note>
      <h3>{leak.sites_are_of_class ? "None was sampled; the class is mostly allocated at" : "Allocated at"}</h3>
      {leak.sites.length > 0 ? <Frames of={leak.sites.slice(0, 3)} />
        : <Note>None of them was sampled. Record with <code>--sites all</code> to see the line.</Note>}
      {leak.inserted_at.length > 0 && <><h3>Inserted at</h3><Frames of={leak.inserted_at} /></>}
    </>
  );
  return (
    <LinkState.Provider value={leak.to}>
      <details className={`card finding ${isWatched ? "inconclusive" : "leak"}`} open={!isWatched}>
        <summary><h2>
          <span className="badge">{isWatched ? "Watch" : `Leak ${place + 1}`}</span>
          {isWatched ? <><HolderLink name={leak.holders[0]} /><small>grows by {rate(leak.growth_bytes_per_s)} · {leak.text}</small></> : <ClassLink name={leak.class} />}
        </h2></summary>
        <p>
          {counted(leak.objects, "object")} {stateText(leak.to)}, growing by {rate(leak.growth_bytes_per_s)} since {stateText(leak.from).replace("after ", "")}; {leak.manner}.
          {" "}<WhatCuttingFrees held={leak} />{[leak.outlook, ...leak.remarks].map((text) => text && ` ${capital(text)}.`)}
        </p>
        <Note>Evidence: {leak.evidence_text}.</Note>
        <Paths held={leak} blame="must let go" details={details} />
      </details>
    </LinkState.Provider>
  );
}

export function SuspectCard({ suspect, place, reachable }: { suspect: Suspect; place: number; reachable: number }) {
  const { thread } = suspect;
  const stack = thread && (
    <>
      <h3>{thread.holds ? "Held by" : "In use by"} thread <span className="value">{thread.name}</span>
        {thread.threads > 1 && <small>and {counted(thread.threads - 1, "other")}</small>}</h3>
      <Frames of={thread.frames} marked={thread.holding_frame} />
      {thread.holding_frame !== null && <Note>A local variable of the marked frame leads to the suspect.</Note>}
    </>
  );
  return (
    <details className="card finding suspect inconclusive" open={place < 3}>
      <summary><h2>
        <span className="badge">Suspect {place + 1}</span><HolderLink name={suspect.holders[0]} />
        <small>{size(suspect.bytes)} · {percent(suspect.bytes / reachable)} of what is reachable</small>
      </h2></summary>
      <p>
        {counted(suspect.objects, "object")} of <ClassLink name={suspect.class} />{suspect.pattern && `, named like ${suspect.pattern}`}
        {suspect.structure && `, in one ${suspect.structure}`}{suspect.entries > 1 && ` of ${count(suspect.entries)} entries`}. <WhatCuttingFrees held={suspect} />
        {suspect.outside_heap && ` Outside the heap they hold ${suspect.outside_heap}.`}
        {suspect.bounded !== null && ` It is known to have a bound${suspect.bounded && `: ${suspect.bounded}`}.`}
      </p>
      <Paths held={suspect} blame="holds them" details={stack} />
    </details>
  );
}
