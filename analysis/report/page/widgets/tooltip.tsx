// The page's one tooltip.
import { useLayoutEffect, useRef, useState } from "react";
import { Swatch } from "./parts";

export type TipRow = [label: string, value: string, colour?: string];
/** `x` and `y` are within the window. */
interface Tip { x: number; y: number; title: string; rows: TipRow[] }

let setTip: (tip: Tip | null) => void = () => {};

export const showTip = (x: number, y: number, title: string, rows: TipRow[]): void => setTip({ x, y, title, rows });
export const hideTip = (): void => setTip(null);

export function Tooltip() {
  const [tip, set] = useState<Tip | null>(null);
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    setTip = set;
    if (!tip) return;
    const { offsetWidth: width, offsetHeight: height, style } = element.current!;
    const left = tip.x + width + 32 > innerWidth ? Math.max(0, tip.x - width - 14) : tip.x + 14;
    const top = tip.y + height + 24 > innerHeight ? Math.max(0, tip.y - height - 14) : tip.y + 14;
    style.translate = `${left}px ${top}px`;
  }, [tip]);
  return (
    <div id="tooltip" role="status" hidden={!tip} ref={element}>
      <b>{tip?.title}</b>
      {tip?.rows.map(([label, value, colour], place) => <div key={place}><span>{colour && <Swatch colour={colour} />}{label}</span><span>{value}</span></div>)}
    </div>
  );
}
