export function report(name, times) {
  const sorted = times.toSorted((a, b) => a - b);
  const [median, worst] = [sorted[sorted.length >> 1], sorted.at(-1)].map(Math.round);
  console.log(`${name}: median ${median} ms, worst ${worst} ms`);
}
