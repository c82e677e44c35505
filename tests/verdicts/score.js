// Holds a verdict, or the JVM's own histograms, against a scenario's known answer.

/**
 * `outcome` is right, wrong or inconclusive. For a leak that was reported, `first` says whether the first finding names one of
 * the right holders; a leak that is missed, or blamed on others alone, is wrong.
 *
 * A `slow` leak is near the horizon or beyond it, by the size of the heap. It passes as a finding, or else by leading `watch`
 * for that reason.
 */
export function score(expected, { verdict, findings, watch = [] }) {
  if (verdict === "inconclusive") return { outcome: "inconclusive", passes: true };
  if (!expected.leak) return { outcome: verdict === "clean" ? "right" : "wrong", passes: verdict === "clean" };
  const reported = expected.slow && verdict === "clean" ? watch.filter(({ reason }) => reason === "beyond_horizon") : findings;
  const place = reported.findIndex((finding) => finding.holders.some((holder) => expected.holder.includes(holder)));
  const [first, concise] = [place === 0, place >= 0 && reported.length <= 2];
  return { outcome: place >= 0 ? "right" : "wrong", first, concise, passes: first && concise };
}

/** The goal: every run passes, and at most one in ten is inconclusive. */
export function meetsGoal(scores) {
  return scores.every((each) => each.passes) && scores.filter((each) => each.outcome === "inconclusive").length <= scores.length / 10;
}

/** The classes that gain 8 objects or more between each two of three histograms, and do not slow to half; most bytes first. */
export function steadilyGrowing(histograms) {
  const [first, , third] = histograms;
  return Object.keys(third)
    .map((name) => ({ name, counts: histograms.map((each) => each[name]?.objects ?? 0), bytes: third[name].bytes - (first[name]?.bytes ?? 0) }))
    .filter(({ counts: [a, b, c] }) => b - a >= 8 && c - b >= Math.max(8, (b - a) / 2))
    .sort((left, right) => right.bytes - left.bytes);
}
