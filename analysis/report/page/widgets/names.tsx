// Classes, holders, sites and objects by name, each as a link to its own view. React makes text of every name.
import { createContext, ReactNode, useContext } from "react";
import { addressOf, Parameters, useAddress } from "../address";
import { isServed } from "../answers/offline";
import { packagePattern } from "../format";

/** The state that the links within it lead to, where that is not the one in the address. */
export const LinkState = createContext<string | undefined>(undefined);

export function Link({ to, of, children }: { to: string; of?: Parameters; children: ReactNode }) {
  useAddress();
  const at = useContext(LinkState);
  return <a href={addressOf(to, at ? { at, ...of } : of)}>{children}</a>;
}

/** The package is set back, and left out where there is little room. The rest wraps, and is never cut. */
export function Code({ name }: { name: string }) {
  const [, before, within, rest] = name.match(packagePattern) ?? ["", "", "", name];
  return <code title={name}>{before}<span className="package">{within}{within && <wbr />}</span>{rest.split(/(?=[.$](?!java|\$))/).map((part, place) => (place ? [<wbr key={place} />, part] : part))}</code>;
}

/** Labels such as `(not sampled)` name nothing. */
export const isRemark = (name: string): boolean => name.startsWith("(");

/** The class that an object's type names: `byte[]` for `byte[24]`, and `App` for `class App` or `java.lang.Class<App>`. */
export const classIn = (type: string): string => type.replace(/^class (.*)$|^java\.lang\.Class<(.*)>$/s, "$1$2").replace(/\[\d+\]/, "[]");

/** A holder is a field, or else a kind of root, which is named in words. */
export const isField = (holder: string): boolean => /^[^\s(]+\.[^\s.]+$/.test(holder);

export const ClassLink = ({ name }: { name: string }) =>
  (isRemark(name) ? <Code name={name} /> : <Link to="class" of={{ name: classIn(name) }}><Code name={name} /></Link>);

export const HolderLink = ({ name }: { name: string }) =>
  (isRemark(name) ? <Code name={name} /> : <Link to="holder" of={{ name: name.replace(/^static /, "") }}><Code name={name} /></Link>);

export const SiteLink = ({ name }: { name: string }) =>
  (isRemark(name) ? <Code name={name} /> : <Link to="site" of={{ name }}><Code name={name} /></Link>);

export const IdLink = ({ id }: { id: number | string }) => <Link to="object" of={{ id }}><span className="id">#{id}</span></Link>;

/** The class is a link too, but it is set back, so that the eye goes to the id. */
export function ObjectLink({ id, type }: { id: number | null | undefined; type: string }) {
  return typeof id === "number" ? <><span className="type"><ClassLink name={type} /></span> <IdLink id={id} /></> : <ClassLink name={type} />;
}

/** A step of a path, or a slot: a field, an element or a root. */
export function StepLink({ name }: { name: string }) {
  if (isField(name.replace(/^static /, ""))) return <HolderLink name={name} />;
  const thread = name.match(/\bthread (.*?)(?: \(may be stale\))?$/s)?.[1];
  return thread && isServed ? <Link to="threads" of={{ filter: thread }}><Code name={name} /></Link> : <Code name={name} />;
}

/** A group's label under any classifier. */
export function LabelLink({ by, name }: { by: string; name: string }) {
  if (by === "class") return <ClassLink name={name} />;
  if (by === "holder") return <HolderLink name={name} />;
  if (by === "site" || by === "caller") return <SiteLink name={name} />;
  return by === "root" ? <StepLink name={name} /> : <Code name={name} />;
}

/** A stack, innermost frame first. */
export function Frames({ of, marked }: { of: string[]; marked?: number | null }) {
  return <ol className="frames fit">{of.map((frame, place) =>
    <li key={place} className={place === marked ? "marked" : undefined}><SiteLink name={frame} /></li>)}</ol>;
}
