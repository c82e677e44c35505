// A chain of references, drawn from top to bottom.
import { ReactNode } from "react";
import { Step } from "../answers/overview";
import { count } from "../format";
import { ObjectLink, StepLink } from "./names";

export interface Hop { via: string; detail: string; to: ReactNode; /** Said beside a hop that is at fault. */ blame?: string }

export function Path({ start = "GC root", hops }: { start?: string; hops: Hop[] }) {
  return (
    <ol className="path fit" aria-label="Path">
      <li className="start"><div className="object">{start}</div></li>
      {hops.map((hop, place) => (
        <li key={place} className={hop.blame && "blamed"}>
          <div className="via"><StepLink name={hop.via} /><small>{hop.blame && <span className="badge">{hop.blame}</span>}{hop.detail}</small></div>
          <div className="object">{hop.to}</div>
        </li>
      ))}
    </ol>
  );
}

export function hopFor(step: Step): Hop {
  const details = [step.structure, step.repeats > 1 && `${count(step.repeats)} times`, step.strength !== "strong" && `${step.strength} reference`];
  return { via: step.step, detail: details.filter(Boolean).join(" · "), to: <ObjectLink id={step.id} type={step.class} /> };
}
