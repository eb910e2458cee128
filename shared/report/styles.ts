const THEME = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f5f6f8, #0f1318);
  --card: light-dark(#ffffff, #181e26);
  --ink: light-dark(#18212c, #e4e9f0);
  --muted: light-dark(#586474, #9ba8b8);
  --line: light-dark(#dde2e9, #2c3541);
  --accent: light-dark(#0b66b8, #62b0f5);
  --good: light-dark(#00704f, #4cd0a3);
  --warn: light-dark(#8f5b00, #f0b849);
  --bad: light-dark(#bb4400, #ff9257);
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
  scrollbar-gutter: stable;
  scroll-padding-top: 5rem;
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 Inter, system-ui, sans-serif; overflow-wrap: break-word; }
h1, h2, h3, p, ul, dl, dd, figure, pre { margin: 0; }
h1 { font-size: 1.9rem; line-height: 1.2; letter-spacing: -0.02em; }
h2 { font-size: 1.25rem; letter-spacing: -0.01em; }
h3 { font-size: 0.95rem; }
code, pre { font: 0.85rem/1.5 var(--mono); white-space: pre-wrap; }
a { color: var(--accent); }
.note { color: var(--muted); font-size: 0.85rem; font-weight: 400; }
.lead { font-size: 1.15rem; font-weight: 600; line-height: 1.35; }
section:focus-visible { outline: 0; }
figure { display: flex; flex-direction: column; gap: 4px; min-width: 0; }
.good { --tone: var(--good); }
.warn { --tone: var(--warn); }
.bad { --tone: var(--bad); }
`;

const LAYOUT = `
header, nav > div, main, #summary { max-width: 1160px; margin: 0 auto; padding: 0 clamp(12px, 3vw, 24px); }
header, #summary { padding-block: 28px 12px; }
header p { color: var(--muted); margin-top: 4px; }
nav { position: sticky; top: 0; z-index: 2; background: var(--page); border-bottom: 1px solid var(--line); }
nav > div { display: flex; align-items: center; gap: 6px 14px; padding-block: 8px; }
nav ul { display: flex; flex: 1; flex-wrap: wrap; gap: 0 13px; padding: 0; list-style: none; white-space: nowrap; }
nav a { color: var(--muted); text-decoration: none; font-size: 0.85rem; }
nav a:hover { color: var(--accent); }
main { padding-bottom: 64px; }
section, .stack, .card { display: flex; flex-direction: column; gap: 12px; min-width: 0; }
section { margin-top: 32px; }
section:first-child { margin-top: 20px; }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 10px; padding: 16px clamp(12px, 2vw, 20px); }
.columns { display: grid; gap: 12px; grid-template-columns: repeat(auto-fit, minmax(min(100%, 400px), 1fr)); }
.panels { display: grid; gap: 16px 28px; grid-template-columns: repeat(auto-fill, minmax(min(100%, 290px), 1fr)); }
.row { display: flex; flex-wrap: wrap; align-items: center; gap: 8px 16px; }
.row > *, .keyed > *, .list > *, .figures > *, .settings > * { min-width: 0; max-width: 100%; }
.stack:empty { display: none; }
.scroll { overflow-x: auto; container-type: inline-size; }
@media (max-width: 640px) {
  nav { position: static; }
  nav > div { flex-wrap: wrap; }
  nav ul { flex-basis: 100%; gap: 4px 16px; }
}
`;

/** The class is set before the browser lays the page out for paper, so that charts can be drawn at this width. */
const PRINT = `
@page { margin: 12mm; }
@media print { :root { color-scheme: light !important; print-color-adjust: exact; } }
.printing { --page: var(--card); font-size: 13px; scrollbar-gutter: auto; }
.printing body { width: 700px; font-size: 1rem; }
.printing :is(header, main) { padding: 0; }
.printing :is(nav, button, .screen-only, input[type="range"], .track i, #tip, #tip-ring) { display: none; }
.printing :is(section, .card, .stack) { display: block; }
.printing .stack:is(:empty, .screen-only) { display: none; }
.printing :is(section, .card, .stack) > * + * { margin-top: 8px; }
.printing section { margin-top: 20px; }
.printing .card { padding: 12px; box-decoration-break: clone; }
.printing .columns { grid-template-columns: repeat(auto-fit, minmax(330px, 1fr)); }
.printing .contrast .figures { grid-template-columns: repeat(4, 1fr); gap: 8px 12px; }
.printing .panels { grid-template-columns: repeat(3, 1fr); gap: 8px 6px; }
.printing :is(.card:not(:has(table, .whole, .panels, .fields)), .whole, sonde-chart, figure, tr, li) { break-inside: avoid; }
.printing :is(h2, h3, summary, tr:has(+ .below)) { break-after: avoid; }
.printing :is(th, td) { padding: 2px 5px; }
.printing .clipped { white-space: normal; }
.printing td code { overflow-wrap: anywhere; }
.printing .number { white-space: nowrap; }
.printing th { vertical-align: bottom; white-space: normal; }
.printing .turned { writing-mode: vertical-rl; rotate: 180deg; max-height: 14rem; text-align: left; }
.printing .below div { position: static; width: auto; }
.printing .below details:has(pre) summary { display: none; }
.printing .fields { max-height: none; overflow: visible; }
.printing .fields > * + * { margin-top: 2px; }
.printing fieldset { grid-template-columns: minmax(0, 1fr) 7rem; }
.printing fieldset > label { grid-column: auto; }
.printing fieldset select { grid-column: 2; }
`;

const PARTS = `
.badge { padding: 1px 9px; border-radius: 99px; font-size: 0.78rem; font-weight: 600; white-space: nowrap;
  color: var(--tone, var(--muted)); background: color-mix(in srgb, currentColor 12%, transparent); }
.notice { padding: 9px 14px; border-radius: 8px; font-size: 0.9rem; white-space: pre-line;
  background: color-mix(in srgb, var(--tone) 11%, var(--card)); }
.notice strong { color: var(--tone); }
.settings { display: flex; flex-wrap: wrap; gap: 6px; }
.settings span { padding: 4px 10px; border-radius: 6px; font: 0.9rem/1.5 var(--mono); color: var(--muted);
  background: color-mix(in srgb, var(--accent) 10%, transparent); }
.settings b { color: var(--ink); }
.settings .kept { background: var(--page); }
.lead + p code, #failures code { font-size: 0.9rem; }
.figures { display: flex; flex-wrap: wrap; gap: 12px 32px; }
.figures dt { color: var(--muted); font-size: 0.85rem; }
.figures .value { font-size: 1.7rem; font-weight: 650; line-height: 1.25; letter-spacing: -0.02em; }
.figures small { margin-left: 0.25em; font-size: 0.55em; font-weight: 400; color: var(--muted); }
.contrast .figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 236px), 1fr)); gap: 12px 20px; }
.stack > .today { border-top: 1px solid var(--line); padding-top: 12px; }
.stack > .today .value { font-size: 1.25rem; }
.list { display: grid; gap: 8px; padding: 0; list-style: none; font-size: 0.9rem; }
.keyed { display: flex; align-items: baseline; gap: 8px; }
.key { flex: none; min-width: 20px; padding: 0 4px; border-radius: 5px; text-align: center; font-size: 12px; font-weight: 700; line-height: 20px;
  color: #111; background: #d5dbe3; }
sonde-chart { display: block; min-width: 0; }
sonde-chart svg { --plot-background: var(--card); font: 11.5px Inter, system-ui, sans-serif; overflow: visible; }
sonde-chart [aria-label*="-axis"] { color: var(--muted); }
#tip, #tip-ring { position: absolute; z-index: 3; pointer-events: none; }
#tip { max-width: min(22rem, 100vw - 24px); width: max-content; font-size: 0.82rem; line-height: 1.35; white-space: pre-line; }
#tip:not(:empty) { padding: 6px 9px; background: var(--card); border: 1px solid var(--muted); border-radius: 6px; }
#tip p { margin-top: 3px; font-size: 0.75rem; }
#tip-ring { width: 14px; height: 14px; margin: -7px; border: 2px solid var(--ink); border-radius: 50%; box-shadow: 0 0 0 1px var(--card); }
`;

const PARALLEL = `
.parallel { position: relative; }
.parallel .samples path:hover { stroke: var(--ink); stroke-width: 3; stroke-opacity: 1; cursor: pointer; }
.brushes { position: absolute; inset: 0 0 0 10px; display: flex; font-size: 0.8rem; line-height: 1.25; pointer-events: none; }
.brush { position: relative; flex: 1; min-width: 0; }
.brush p, .track, .track > * { position: absolute; }
.brush p span { color: var(--muted); }
.track { pointer-events: auto; user-select: none; }
.track input { inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; pointer-events: none; }
.track i { border: 1.5px solid var(--ink); border-radius: 3px; background: var(--card); }
.track .from { --at: var(--from); }
.track .to { --at: var(--to); }
.track :focus-visible + i { outline: 2px solid var(--accent); outline-offset: 2px; }
.band { background: color-mix(in srgb, var(--accent) 35%, transparent); }
.upright p { inset: auto 8px 300px -7px; display: flex; flex-direction: column-reverse; overflow-wrap: anywhere; }
.upright p > * { max-height: 2.5em; overflow: hidden; }
.upright p span { white-space: nowrap; text-overflow: ellipsis; }
.upright .track { inset: 50px auto 10px -12px; width: 24px; cursor: ns-resize; touch-action: pan-x; }
.upright .track i { left: 5px; bottom: calc(var(--at) - 4px); width: 14px; height: 8px; }
.upright .band { inset: calc(100% - var(--to)) 5px var(--from); }
.lying .brushes { flex-direction: column; right: 10px; }
.lying p { bottom: calc(50% + 9px); left: -4px; max-width: 100%; padding: 0 4px; border-radius: 4px;
  background: color-mix(in srgb, var(--card) 88%, transparent); white-space: nowrap; overflow: hidden; text-overflow: ellipsis; }
.lying .track { inset: calc(50% - 12px) 0; cursor: ew-resize; touch-action: pan-y; }
.lying .track i { top: 5px; left: calc(var(--at) - 4px); width: 8px; height: 14px; }
.lying .band { inset: 5px calc(100% - var(--to)) 5px var(--from); }
`;

const CONTROLS = `
button, select, input { font: inherit; font-size: 0.9rem; color: inherit; accent-color: var(--accent); min-width: 0; max-width: 100%; }
button, select, input:not([type="range"]) { padding: 4px 9px; background: var(--card); border: 1px solid var(--line); border-radius: 6px; }
select { text-overflow: ellipsis; }
button { cursor: pointer; white-space: nowrap; }
button[aria-disabled="true"] { opacity: 0.45; cursor: default; }
[aria-invalid="true"] { border-color: var(--bad) !important; }
.choice { display: inline-flex; align-items: center; gap: 8px; min-width: 0; max-width: min(100%, 36rem); font-size: 0.9rem; }
.choice span { color: var(--muted); white-space: nowrap; }
nav .choice { max-width: 16rem; }
fieldset { display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 3fr) 7rem; align-items: center; gap: 2px 12px;
  min-width: 0; margin: 0; padding: 0; border: 0; font-size: 0.9rem; }
.fields { max-height: 32rem; overflow-y: auto; margin: -4px; padding: 4px; }
fieldset select { grid-column: 2 / -1; }
fieldset p { grid-column: 1 / -1; }
fieldset p:empty { display: none; }
fieldset:disabled > :not(p) { opacity: 0.45; }
@media (max-width: 640px) {
  fieldset { grid-template-columns: minmax(0, 1fr) 7rem; }
  fieldset > :is(label, select) { grid-column: 1 / -1; }
}
table { width: 100%; border-collapse: collapse; font-size: 0.85rem; font-variant-numeric: tabular-nums; overflow-wrap: normal; }
th, td { padding: 6px 10px; text-align: left; vertical-align: baseline; border-bottom: 1px solid var(--line); }
tbody tr:last-child td { border-bottom: 0; }
tbody tr:hover { background: var(--page); }
.choosable { cursor: pointer; }
td button { padding: 0 8px; font-size: 0.78rem; color: var(--accent); }
td code { display: block; min-width: 16rem; }
tr:has(+ .below) td { border-bottom: 0; }
.below td { padding-top: 0; color: var(--muted); }
.below div { position: sticky; left: 10px; width: calc(100cqw - 20px); overflow-wrap: anywhere; }
th { color: var(--muted); font-weight: 600; }
th button { padding: 0; border: 0; background: none; font: inherit; }
th button::after { content: " ↕" / ""; opacity: 0.4; }
th[aria-sort] button::after { opacity: 1; }
th[aria-sort] { color: var(--ink); }
th[aria-sort="ascending"] button::after { content: " ↑" / ""; }
th[aria-sort="descending"] button::after { content: " ↓" / ""; }
.number { text-align: right; }
.clipped { display: block; max-width: 22rem; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
summary { cursor: pointer; }
details > .note:not(summary) { margin-top: 6px; white-space: pre-line; }
`;

export const STYLES: string = [THEME, LAYOUT, PARTS, CONTROLS, PARALLEL, PRINT].join('');
