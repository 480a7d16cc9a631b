const CSS = `
.cf-screen {
  --_paper: var(--cf-background, light-dark(#fffefb, #1c1e1b));
  --_ink: var(--cf-text, light-dark(#1d1f1b, #e9e8e1));
  --_muted: var(--cf-muted, light-dark(#5f6259, #a5a89d));
  --_rule: var(--cf-border, light-dark(#dedacd, #373a34));
  --_accent: var(--cf-accent, light-dark(#23509b, #9bbcf5));
  --_radius: var(--cf-radius, 8px);
  color-scheme: var(--cf-color-scheme, light dark);
  display: flex; flex-wrap: wrap; gap: 12px; align-items: start;
  color: var(--_ink); font: var(--cf-font, 15px/1.5 system-ui, sans-serif); font-variant-numeric: tabular-nums;
  overflow-wrap: anywhere;
  * { box-sizing: border-box; min-width: 0; margin: 0; }
  :focus-visible { outline: 2px solid var(--_accent); outline-offset: 2px; }
  bdi { white-space: pre-wrap; }

  [data-region] { display: flex; flex: 1 1 100%; flex-wrap: wrap; gap: inherit; }
  [data-region=workspace] { flex: 3 1 24em; }
  [data-region=sidebar] { flex: 1 1 14em; }
  .cf-widget {
    flex: 1 1 100%; padding: 14px 16px; overflow: clip;
    border: 1px solid var(--_rule); border-radius: var(--_radius); background: var(--_paper);
  }
  &:is([data-layout=grid], [data-layout=dashboard]) [data-region=workspace] > * { flex-basis: max(20em, 40%); }
  [data-region=statusbar] > * {
    display: flex; flex: 1 1 auto; flex-wrap: wrap; gap: 4px 16px; align-items: baseline; padding-block: 6px;
    .cf-title { margin: 0; }
    dl > div { display: flex; gap: 8px; align-items: baseline; }
    .cf-pairs dd { font-size: inherit; }
  }
  .cf-title { margin-bottom: 10px; color: inherit; font: inherit; font-weight: 650; letter-spacing: 0; text-transform: none; }
  .cf-note, .cf-aside, .cf-key, dt, th, summary, label > span { color: var(--_muted); font-size: 0.87em; }

  .cf-pairs { display: flex; flex-wrap: wrap; gap: 10px 36px; }
  .cf-pairs dd, .cf-figure { font-size: 1.2em; font-weight: 500; }
  .cf-aside { display: flex; flex-wrap: wrap; gap: 0 16px; }
  .cf-aside > div { display: flex; gap: 5px; }
  .cf-aside dt { flex: none; max-width: 10em; font-size: inherit; }
  .cf-aside dd { color: var(--_ink); }

  .cf-scroll {
    overflow-x: auto; scroll-timeline: --cf-columns inline;
    /* A shadow at each edge, which paper that scrolls with the table covers once that edge is reached. */
    background:
      linear-gradient(to right, var(--_paper) 50%, transparent) left / 32px 100% no-repeat local,
      linear-gradient(to left, var(--_paper) 50%, transparent) right / 32px 100% no-repeat local,
      linear-gradient(to right, var(--_rule), transparent) left / 14px 100% no-repeat,
      linear-gradient(to left, var(--_rule), transparent) right / 14px 100% no-repeat;
  }
  /* A scroll timeline runs only where there is something to scroll. */
  .cf-wide { position: sticky; left: 0; height: 0; visibility: hidden; }
  @supports (animation-timeline: scroll()) { .cf-wide { animation: cf-wide both; animation-timeline: --cf-columns; } }
  table { width: 100%; border-collapse: collapse; }
  th, td { padding: 6px 16px 6px 0; text-align: start; vertical-align: baseline; overflow-wrap: break-word; }
  :is(th, td):last-child { padding-right: 0; }
  th { font-weight: 500; white-space: nowrap; }
  td, ul > li + li { border-top: 1px solid var(--_rule); }
  .cf-number { text-align: end; }
  .cf-number bdi { white-space: nowrap; }

  ul, ol { padding: 0; list-style: none; }
  ul > li { padding: 6px 0; }
  ol > li { position: relative; margin-left: 4px; padding: 0 0 12px 18px; border-left: 1px solid var(--_rule); }
  ol > li:last-child { padding-bottom: 0; }
  ol > li::before {
    content: ""; position: absolute; top: 5px; left: -5px; width: 9px; height: 9px;
    border-radius: 50%; background: var(--_accent);
  }
  pre { padding: 0; background: none; font: 0.85em/1.6 ui-monospace, Menlo, Consolas, monospace; white-space: pre-wrap; }

  svg { display: block; margin-bottom: 8px; }
  .cf-chart > p { display: flex; flex-wrap: wrap; gap: 0 12px; font-size: 0.9em; }
  .cf-chart span { margin-inline-start: auto; }
  rect { fill: var(--_series); }
  .cf-series-0 { --_series: var(--cf-series-1, var(--_accent)); }
  .cf-series-1 { --_series: var(--cf-series-2, light-dark(#b8610a, #e8bf6a)); }
  .cf-series-2 { --_series: var(--cf-series-3, light-dark(#17805a, #7fd3a0)); }
  .cf-series-3 { --_series: var(--cf-series-4, light-dark(#9b3d8f, #e3a3da)); }
  .cf-key { display: flex; flex-wrap: wrap; gap: 0 16px; margin-bottom: 6px; }
  .cf-key > ::before { content: "■ " / ""; color: var(--_series); }
  summary { padding: 4px 0; cursor: pointer; }

  form { display: flex; flex-wrap: wrap; gap: 10px 12px; align-items: end; }
  form > p { flex: 1 1 100%; }
  form[aria-busy] [type=submit] { opacity: 0.6; cursor: progress; }
  [role=alert] { color: var(--cf-error, light-dark(#a8261c, #f7a198)); white-space: pre-wrap; }
  .cf-rest { display: grid; flex: 1 1 100%; gap: 8px; padding-inline: 16px; }
  .cf-rest form { align-items: center; }
  .cf-rest .cf-note { flex: 0 1 auto; }
  &:focus, div[tabindex="-1"]:focus { outline: none; }
  label { display: grid; flex: 1 1 10em; gap: 2px; }
  small { font-size: inherit; font-style: italic; }
  input, select, textarea, button {
    min-height: 36px; padding: 5px 10px; border: 1px solid var(--_muted); border-radius: calc(var(--_radius) * 0.75);
    background: var(--_paper); color: inherit; font: inherit;
  }
  input, select, textarea { width: 100%; }
  ::placeholder { color: var(--_muted); }
  button { cursor: pointer; }
  [type=submit] { border-color: var(--_accent); background: var(--_accent); color: var(--_paper); font-weight: 500; }
  .cf-more { display: block; min-height: 28px; padding: 0; border: 0; color: var(--_accent); font-size: 13px; text-align: start; text-decoration: underline; }
}
@keyframes cf-wide { from, to { height: 1.6em; visibility: visible; } }`;

const sheets = new WeakMap<Document, CSSStyleSheet>();

/** A constructed sheet needs no `style-src`, no nonce and no file. */
export function adoptStyles(element: Element): void {
  const owner = element.ownerDocument;
  if (!owner.defaultView) return;
  let sheet = sheets.get(owner);
  if (!sheet) {
    sheet = new owner.defaultView.CSSStyleSheet();
    sheet.replaceSync(CSS);
    sheets.set(owner, sheet);
  }
  const { adoptedStyleSheets = owner.adoptedStyleSheets } = element.getRootNode() as Partial<DocumentOrShadowRoot>;
  if (!adoptedStyleSheets.includes(sheet)) adoptedStyleSheets.push(sheet);
}
