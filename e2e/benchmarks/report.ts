import { appendFileSync } from "node:fs";

export const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.min(Math.floor(values.length * share), values.length - 1)];
export const median = (values) => percentile(values, 0.5);

const shown = (value) => value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 1 : 0 });

export function report(name, times) {
  console.log(`${name}: median ${shown(median(times))} ms, worst ${shown(Math.max(...times))} ms`);
}

/** One row of the table. The target is `times` the baseline, `over` it, or `most` outright. */
export function compare(measure, unit, ours, baseline, { times, over, most }) {
  const amount = (value) => `${shown(value)} ${unit}`;
  const [result, target, limit] = times
    ? [`${(ours / baseline).toFixed(2)}×`, `${times}×`, baseline * times]
    : over
      ? [`${ours < baseline ? "" : "+"}${amount(ours - baseline)}`, `+${amount(over)}`, baseline + over]
      : ["", amount(most), most];
  const cells = [measure, amount(ours), baseline === null ? "" : amount(baseline), result, target];
  const row = `| ${cells.join(" | ")} | ${ours <= limit ? "Met" : "**Missed**"} |`;
  console.log(row);
  if (process.env.TRESTLE_BENCH_TABLE) appendFileSync(process.env.TRESTLE_BENCH_TABLE, `${row}\n`);
}

/** Runs the measures in turn, round after round, so that they share whatever else the machine is doing. */
export async function interleave(rounds, measures) {
  const samples = measures.map(() => []);
  for (let round = 0; round <= rounds; round++)
    for (const [index, measure] of measures.entries()) samples[index].push(await measure(round));
  // The first round warms the disk's cache.
  return samples.map((all) => median(all.slice(1).flat()));
}
