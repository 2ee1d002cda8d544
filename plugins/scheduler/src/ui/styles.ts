export const STYLES = `
  p, h2, ul { margin: 0; padding: 0; }
  form, .page { display: grid; gap: var(--planeai-space-3); padding: var(--planeai-space-2) var(--planeai-space-4) var(--planeai-space-4); }
  h2 { margin-top: var(--planeai-space-1); font-size: 12px; font-weight: 500; color: var(--planeai-text-muted); }
  ul { border: 1px solid var(--planeai-border); border-radius: var(--planeai-radius); }
  li { display: flex; flex-wrap: wrap; align-items: center; gap: 0 var(--planeai-space-3); padding: var(--planeai-space-2) var(--planeai-space-3); }
  li + li { border-top: 1px solid var(--planeai-border); }
  textarea { resize: vertical; }
  .text { flex: 1 1 220px; overflow-wrap: anywhere; }
  .name { font-weight: 500; }
  .muted, .problem, .state { font-size: 12px; color: var(--planeai-text-muted); }
  .problem, .failed { color: var(--planeai-danger); white-space: pre-line; overflow-wrap: anywhere; }
  .started { color: var(--planeai-success); }
  .state { min-width: 44px; text-align: right; }
  .problem:empty, .field:has(:disabled) { display: none; }
  .mono { font-family: var(--planeai-font-mono); }
  .intro, .actions { display: flex; align-items: center; gap: var(--planeai-space-2); }
  .intro { justify-content: space-between; }
  .intro button { flex: none; }
  .actions { justify-content: flex-end; }
  .apart { margin-right: auto; }
  .buttons { display: flex; margin-inline: calc(-1 * var(--planeai-space-2)); }
  .fields { display: flex; flex-wrap: wrap; gap: var(--planeai-space-3); }
  .field, .timing { display: grid; gap: var(--planeai-space-1); }
  .timing > .muted { min-height: 1lh; }
  .field { flex: 1 1 140px; min-width: 0; }
  .field > span { font-size: 12px; font-weight: 500; }
  .field > * { width: 100%; min-width: 0; }
  .primary, .danger { border-color: transparent; background: var(--planeai-accent); color: var(--planeai-on-accent); }
  .danger { border-color: currentColor; background: none; color: var(--planeai-danger); }
  .quiet, .opener { border-color: transparent; background: none; padding-inline: var(--planeai-space-2); }
  .quiet:hover, .opener:hover { background: color-mix(in srgb, var(--planeai-text) 6%, transparent); }
  .opener { display: flex; align-items: center; gap: var(--planeai-space-2); width: 100%; min-height: 28px; padding: 0 7px; font-weight: 400; outline-offset: -2px; }
  .opener svg { width: 14px; fill: none; stroke: var(--planeai-text-muted); stroke-width: 2; stroke-linecap: round; }
  @media (pointer: coarse) { .opener { min-height: 40px; } }
`;
