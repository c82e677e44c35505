// Lines, areas and bars over one horizontal axis, with a cursor that the pointer or the arrow keys move.
import { area, curveLinear, curveStepAfter, line } from "d3-shape";
import { KeyboardEvent, memo, PointerEvent, useEffect, useLayoutEffect, useRef, useState } from "react";
import { Axis, Span } from "./axes";
import { hideTip, showTip, TipRow } from "./tooltip";

/** `low` is where an area starts. */
export type Point = [x: number, y: number, low?: number];
export interface Series { name: string; colour: string; mark: "line" | "dots" | "steps" | "area" | "bars"; points: Point[] }
/** A place where the cursor rests. */
export interface Stop { x: number; title: string; rows(): TipRow[]; pick?: () => void }

interface ChartProps {
  label: string;
  height: number;
  x: Axis;
  y: Axis;
  series: Series[];
  stops: Stop[];
  xSpan: Span;
  /** By default from 0 to a little above the highest point. */
  ySpan?: Span;
  /** Upright lines, each with a class for its style. */
  rules?: [x: number, style: string][];
  /** The part of `xSpan` that is shown; null for all. */
  zoom?: { span: Span | null; set(span: Span | null): void };
}

const margin = { left: 66, right: 30, top: 12, bottom: 24 };
const shortestDrag = 6;
const deepestZoom = 1e-7;
const doubleClickMs = 400;

function Mark({ series: { colour, mark, points }, x, y }: { series: Series; x(value: number): number; y(value: number): number }) {
  if (mark === "area") return <path className="area" fill={colour} d={area<Point>().x((p) => x(p[0])).y1((p) => y(p[1])).y0((p) => y(p[2] ?? 0))(points) ?? ""} />;
  if (mark === "bars") {
    const d = points.map((p) => `M${x(p[0])},${y(0)}V${Math.min(y(p[1]), y(0) - 1)}`).join("");
    return <path d={d} stroke={colour} strokeWidth={points.length > 200 ? 1.5 : 4} />;
  }
  const shape = line<Point>().x((p) => x(p[0])).y((p) => y(p[1])).curve(mark === "steps" ? curveStepAfter : curveLinear);
  return (
    <g>
      <path className="line" d={shape(points) ?? ""} stroke={colour} />
      {mark === "dots" && points.map((p, place) => <circle key={place} cx={x(p[0])} cy={y(p[1])} r={2.5} fill={colour} />)}
    </g>
  );
}

const shownSpan = ({ zoom, xSpan }: ChartProps): Span => zoom?.span ?? xSpan;
const xScale = (chart: ChartProps, width: number) => chart.x.scale(shownSpan(chart), [margin.left, width - margin.right]);

/** All but the cursor, so that moving that draws nothing else again. */
const Plot = memo(function Plot({ chart, width }: { chart: ChartProps; width: number }) {
  const highest = Math.max(1, ...chart.series.map((each) => each.points.reduce((most, p) => Math.max(most, p[1]), 0)));
  const ySpan = chart.ySpan ?? [0, highest * 1.06];
  const floor = chart.height - margin.bottom;
  const [x, y] = [xScale(chart, width), chart.y.scale(ySpan, [floor, margin.top])];
  const labelled = (axis: Axis, span: Span, count: number) =>
    axis.ticks(span, count).map((tick, _, all) => [tick, axis.label(tick, all.length > 1 ? Math.abs(all[1] - all[0]) : tick)] as const);
  const inner = { x: margin.left - 3, y: 0, width: Math.max(0, width - margin.left - margin.right + 6), height: floor + 3 };
  return (
    <>
      {labelled(chart.y, ySpan, Math.max(2, chart.height / 60)).map(([tick, label]) => (
        <g key={tick}>
          <line className="grid" x1={margin.left} x2={width - margin.right} y1={y(tick)} y2={y(tick)} />
          <text x={margin.left - 8} y={y(tick) + 4} textAnchor="end">{label}</text>
        </g>
      ))}
      {labelled(chart.x, shownSpan(chart), width / 130).map(([tick, label]) =>
        <text key={tick} className="across" x={x(tick)} y={floor + 18} textAnchor="middle">{label}</text>)}
      {/* An inner picture cuts off what a zoom leaves outside. */}
      <svg {...inner} viewBox={Object.values(inner).join(" ")}>
        {chart.series.map((series, place) => <Mark key={place} series={series} x={x} y={y} />)}
        {chart.rules?.map(([at, style], place) =>
          <line key={place} className={style} x1={x(at)} x2={x(at)} y1={style === "tick" ? 3 : 0} y2={style === "tick" ? 9 : floor} />)}
      </svg>
    </>
  );
});

/** `length` of `whole` around `middle`, moved to lie within it; null if that is all of it. */
function spanAround(middle: number, length: number, [low, high]: Span): Span | null {
  if (length >= high - low) return null;
  length = Math.max(length, deepestZoom * (high - low));
  const start = Math.max(low, Math.min(high - length, middle - length / 2));
  return [start, start + length];
}

export function Chart(chart: ChartProps) {
  const { zoom, stops } = chart;
  const element = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const [cursor, setCursor] = useState<number>();
  const [drag, setDrag] = useState<Span>();
  const pendingClick = useRef<number>();
  const [low, high] = shownSpan(chart);
  const x = xScale(chart, width);
  const stop = stops.find((each) => each.x === cursor);
  const isDragging = drag !== undefined && Math.abs(drag[1] - drag[0]) >= shortestDrag;

  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry.contentRect.width));
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    if (!stop) return;
    const box = element.current!.getBoundingClientRect();
    showTip(box.left + x(stop.x), box.top, stop.title, stop.rows());
    return hideTip;
  }, [cursor, low, high]);

  const offset = (event: PointerEvent) =>
    Math.max(margin.left, Math.min(width - margin.right, event.clientX - element.current!.getBoundingClientRect().left));

  function onPointerDown(event: PointerEvent) {
    if (!zoom || event.button !== 0) return;
    setDrag([offset(event), offset(event)]);
    event.currentTarget.setPointerCapture(event.pointerId);
  }

  function nearestTo(event: PointerEvent): Stop | undefined {
    const value = x.invert(offset(event));
    const nearer = (best: Stop | undefined, each: Stop) => (best && Math.abs(best.x - value) <= Math.abs(each.x - value) ? best : each);
    return stops.filter((each) => each.x >= low && each.x <= high).reduce(nearer, undefined);
  }

  const onPointerMove = (event: PointerEvent) => (drag ? setDrag([drag[0], offset(event)]) : setCursor(nearestTo(event)?.x));

  function onPointerUp(event: PointerEvent) {
    setDrag(undefined);
    clearTimeout(pendingClick.current);
    const pick = nearestTo(event)?.pick;
    if (drag && Math.abs(offset(event) - drag[0]) >= shortestDrag) {
      const [from, to] = [drag[0], offset(event)].map((position) => x.invert(position));
      setCursor(undefined);
      zoom?.set(spanAround((from + to) / 2, Math.abs(to - from), chart.xSpan));
    } else if (drag && pick) {
      // Where a double click would end a zoom, its first half must not lead away.
      pendingClick.current = setTimeout(pick, zoom?.span ? doubleClickMs : 0);
    }
  }

  function onDoubleClick() {
    clearTimeout(pendingClick.current);
    zoom?.set(null);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const place = stop ? stops.indexOf(stop) : stops.findIndex((each) => each.x >= low) - 1;
    const step = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: stops.length - 1 }[event.key];
    const factor = zoom && { "+": 0.5, "=": 0.5, "-": 2, "0": Infinity }[event.key];
    if (event.key === "Enter") {
      stop?.pick?.();
    } else if (factor) {
      zoom.set(spanAround(stop?.x ?? (low + high) / 2, (high - low) * factor, chart.xSpan));
    } else if (step !== undefined && stops.length > 0) {
      const next = stops[Math.max(0, Math.min(stops.length - 1, step))].x;
      if (next < low || next > high) zoom?.set(spanAround(next, high - low, chart.xSpan));
      setCursor(next);
      event.preventDefault();
    }
  }

  const band = isDragging ? { x: Math.min(...drag), width: Math.abs(drag[1] - drag[0]) } : stop && { x: x(stop.x) - 0.75, width: 1.5 };
  const leave = () => setCursor(undefined);
  return (
    <div className="chart" role="img" tabIndex={0} aria-label={chart.label} ref={element} style={{ height: chart.height, cursor: stop?.pick && "pointer" }}
      {...{ onPointerDown, onPointerMove, onPointerUp, onDoubleClick, onKeyDown }} onPointerLeave={leave} onBlur={leave}>
      {width > 0 && (
        <svg width={width} height={chart.height}>
          <Plot chart={chart} width={width} />
          {band && <rect className="cursor" y={margin.top} height={chart.height - margin.top - margin.bottom} {...band} />}
        </svg>
      )}
    </div>
  );
}

/** A word-sized chart that starts at zero. */
export function Sparkline({ points, colour = "var(--muted)" }: { points: Point[]; colour?: string }) {
  const [width, height] = [96, 20];
  const [first, last] = [points[0]?.[0] ?? 0, points.at(-1)?.[0] ?? 0];
  const highest = Math.max(1, ...points.map((p) => p[1]));
  const x = (value: number) => 1 + ((width - 2) * (value - first)) / (last - first || 1);
  const y = (value: number) => height - 1 - ((height - 3) * value) / highest;
  return (
    <svg className="sparkline" width={width} height={height} aria-hidden>
      {(["area", "line"] as const).map((mark) => <Mark key={mark} series={{ name: "", colour, mark, points }} x={x} y={y} />)}
    </svg>
  );
}
