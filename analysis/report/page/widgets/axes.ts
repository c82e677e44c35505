// How a chart lays out and labels one kind of quantity.
import { scaleLinear, scaleLog } from "d3-scale";
import { percent, size, time } from "../format";

export type Span = [number, number];

type Scale = { (value: number): number; invert(position: number): number };

export interface Axis {
  scale(domain: Span, range: Span): Scale;
  ticks(domain: Span, count: number): number[];
  /** `step` is the distance between two ticks. */
  label(value: number, step: number): string;
}

/** Ticks are round in the unit that `unitFor` gives for the largest value. */
function linear(label: (value: number) => string, unitFor: (largest: number) => number = () => 1): Axis {
  return {
    scale: (domain, range) => scaleLinear().domain(domain).range(range) as Scale,
    ticks([low, high], count) {
      const unit = unitFor(high);
      return scaleLinear().domain([low / unit, high / unit]).ticks(count).map((tick) => tick * unit);
    },
    label: (value) => (value === 0 ? "0" : label(value).replace(/\.0+(?!\d)|(\.\d*[1-9])0+(?!\d)/, "$1")),
  };
}

export const sizeAxis = linear(size, (largest) => 1024 ** Math.floor(Math.log2(Math.max(1, largest / 2)) / 10));

/** A label has as many digits as it takes to differ from the next one. */
export const timeAxis: Axis = {
  ...linear(time),
  ticks: (domain, count) => linear(time, () => (domain[1] - domain[0] < 600e9 ? 1 : 60e9)).ticks(domain, count),
  label(ns, step) {
    if (ns === 0 || (ns >= 600e9 && step >= 1e9)) return ns === 0 ? "0" : time(ns);
    const [unit, name] = ns < 1e9 ? [1e6, "ms"] : [1e9, "s"];
    return `${Number((ns / unit).toFixed(Math.max(0, Math.ceil(-Math.log10(step / unit)))))} ${name}`;
  },
};

const numbers = linear(String);
export const wholeAxis: Axis = { ...numbers, ticks: (domain, count) => numbers.ticks(domain, count).filter(Number.isInteger) };

export const shareAxis: Axis = {
  scale: (domain, range) => scaleLog().domain(domain).range(range).clamp(true) as Scale,
  ticks: ([low]) => Array.from({ length: 1 - Math.round(Math.log10(low)) }, (_, power) => 10 ** -power),
  label: linear(percent).label,
};
