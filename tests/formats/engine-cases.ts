// Pages of our own, and calls on them, whose answers stand for the web engine's version.

import type { ServerResponse } from "node:http";

/** An action and its payload. A `url` that starts with a slash is on the site. */
export type Call = [action: string, payload: Record<string, unknown>];
type Served = string | { type: string; body: string | number[] } | { location: string };

const numbered = (count: number, each: (number: number) => string) =>
  Array.from({ length: count }, (_, at) => each(at + 1)).join("");
const bytesOf = (text: string) => [...Buffer.from(text, "latin1")];

const ODD_LINKS = [
  "/quote/^GSPC",
  "/a|b?c|d^#e|f",
  "http://Click here",
  "http://xn--a.example/",
  "http://Bücher.example/é?é#é",
  "http://faß.example",
  "http://\u{105d2}\u0307.example/",
  "http://\u{1ccd6}.example/",
  "http://\u{3d000}.example/",
  "http://a*b.example/`{}'?`{}'#`{}'",
  "http://0x7f.1:080/%2e%2E/a/./b",
  "http://[::ffff:1.2.3.4]/",
  "\\\\other.example\\a",
  "file:///C|/a/../..",
  "web+x://H^/a b",
  "mailto:a b@example.org ?x",
  "data:text/plain,a b #c",
];
const ODD_NAMES = [
  "\ua7cb",
  "\u{10d50}\u{10d51}",
  "\u{1ccd6}\u{1ccd7}",
  "\u{10940}",
  "x\u{3d000}y",
  "ΟΔΟΣ",
  "Straße",
  "ʕΣ",
];
const ODD_PATTERNS = [
  "\\p{L}+",
  "[\\p{L}--\\p{Lu}]",
  "(?i:a)",
  "(?<a>x)|(?<a>y)",
  "\\p{sc=Sidetic}",
  "[^[^a]]",
  "[a-z-]",
];
const ENCODINGS =
  "utf-8 windows-1252 iso-8859-16 koi8-u windows-874 shift_jis euc-kr gb18030 big5 iso-2022-jp utf-16le utf-16be x-user-defined".split(
    " ",
  );
const ODD_BYTES = [
  0x80, 0x81, 0x9f, 0xa6, 0xd9, 0xae, 0x20, 0xed, 0xa0, 0x80, 0xf0, 0x9f, 0x20, 0xd8, 0xd8, 0xdb, 0xfe, 0xff,
];

function encodedPage(encoding: string): Served {
  const ascii = (text: string) =>
    bytesOf(text).flatMap((byte) => ({ "utf-16le": [byte, 0], "utf-16be": [0, byte] })[encoding] ?? byte);
  const form = '<form><input aria-label=Word name=w><button>Go</button></form><a href="/?q=&#233;&#x4e2d;">Link</a><p>';
  return { type: `text/html; charset=${encoding}`, body: [...ascii(form), ...ODD_BYTES, ...ascii(" end"), 0xe2] };
}

const SITE: Record<string, Served> = {
  "/article": `<title>Kettles</title><style>.gone{display:none}@media print{h2{display:none}}</style>
    <header><nav><a href=/>Home</a> <a href=/list>All kettles</a></nav></header>
    <main><h1>Copper kettles</h1><p>They boil <em>fast</em>, as <a href="../tests?n=1#top">our tests</a> show.
    <p class=gone>Hidden by a rule<p hidden>Hidden by an attribute<h2>Care</h2><ol><li>Rinse<li>Dry<ul><li>Inside too</ul></ol>
    <table><caption>Sizes</caption><tr><th>Model<th>Litres<tr><td>Small<td>1.5<tr><td>Large<td>3</table>
    <img src=k.png alt="A kettle"><pre>boil(\n  water)</pre><blockquote>H<sub>2</sub>O</blockquote>
    <details><summary>Warranty</summary>Two years</details><p role=alert>Few are left.<p>state=a1 [e1] cursor=x
    <iframe srcdoc="<p>Framed words"></iframe></main><footer>© The shop</footer>`,
  "/list": `<title>All</title><h1>All kettles</h1>${numbered(40, (n) => `<h2>Model ${n}</h2><p>Holds ${n} cups${n === 31 ? " and whistles when boiling" : ""}. <a href=/buy/${n}>Buy</a>`)}`,
  "/form": `<title>Order</title><form method=post action=/order><label>Name <input name=name required></label>
    <label>Email <input type=email name=email></label><label>Count <input type=number name=count min=1 max=9 value=1></label>
    <label>Day <input type=date name=day></label><label><input type=checkbox name=gift> Gift</label>
    <label><input type=radio name=by value=post checked> Post</label><label><input type=radio name=by value=van> Van</label>
    <label>Colour <select name=colour><option>Red<option value=b>Blue</select></label>
    <label>Note <textarea name=note dirname=dir dir=auto>Leave it\nat the door</textarea></label>
    <input aria-label=Code name=code disabled><input type=hidden name=step value=2><button name=go value=1>Order</button></form>
    <form action=/list><input type=search aria-label=Search name=q></form><a href=/a>More</a> <a href=/b>More</a>
    <a href="javascript:go()">Script</a>`,
  "/order": { location: "/thanks|^" },
  "/table.csv": { type: "text/csv", body: 'name,price\n"Kettle, large",30\n' },
  "/notes.md": { type: "text/markdown", body: "# Notes\n\nBoil *first*.\n" },
  "/data.json": { type: "application/json", body: '{"kettles":[1,2]}' },
  "/file.pdf": { type: "application/pdf", body: "%PDF-1.7" },
  "/deep": "<div>".repeat(300),
  "/links": ODD_LINKS.map((href, at) => `<p><a href="${href}">Link ${at}</a>`).join(""),
  "/names": `<form>${ODD_NAMES.map((name, at) => `<label><input type=checkbox name=n${at}>${name}</label>`).join("")}
    <select aria-label=Pick name=p>${ODD_NAMES.map((name) => `<option>${name}`).join("")}</select>
    <input aria-label=Text name=t dir=auto dirname=d><input type=url aria-label=Site name=u>
    <input type=email aria-label=Mail name=m><button>Go</button></form>`,
  "/patterns": ODD_PATTERNS.map(
    (pattern, at) => `<form><input aria-label="Field ${at}" name=f pattern="${pattern}"></form>`,
  ).join(""),
  "/nesting": `<style>${[20, 1000, 3000, 20_000].map((depth) => `${":is(".repeat(depth)}.d${depth}${")".repeat(depth)}{display:none}`).join("")}</style>
    <p class=d20>Twenty<p class=d1000>One thousand<p class=d3000>Three thousand<p class=d20000>Twenty thousand
    <p style="${"@a{".repeat(5000)}${"}".repeat(5000)};display:none">Hidden after rules`,
  ...Object.fromEntries(ENCODINGS.map((encoding) => [`/encoded/${encoding}`, encodedPage(encoding)])),
};

export function serveSite(url: string, response: ServerResponse): void {
  const served = SITE[url.split("?")[0]!] ?? "<title>Done</title><p>Done";
  const page = typeof served === "string" ? { type: "text/html; charset=utf-8", body: served } : served;
  if ("location" in page) response.writeHead(303, page).end();
  else response.setHeader("content-type", page.type).end(Buffer.from(page.body as string));
}

const open = (url: string, fields = {}): Call => ["web.open", { url, ...fields }];
const observe = (fields = {}): Call => ["web.observe", fields];
const act = (...actions: object[]): Call => ["web.act", { state: "latest", actions }];
const fill = (name: string, value: string) => ({ do: "fill", name, value });
const enter = (name: string) => ({ do: "press", name, key: "Enter" });

export const CASES: Record<string, Call[]> = {
  reading: [
    open("/article"),
    observe({ format: "json" }),
    ...["/table.csv", "/notes.md", "/data.json", "/file.pdf"].map((url) => open(url)),
  ],
  ranking: [
    open("/list", { budget: 200 }),
    observe({ goal: "whistle boil", budget: 150 }),
    open("/article", { goal: "litres large", budget: 120 }),
  ],
  diffs: [
    open("/form"),
    act(fill("Name", "Ada")),
    act({ do: "check", name: "Van" }, { do: "select", name: "Colour", options: ["blue"] }),
    act({ do: "reload" }),
    act({ do: "navigate", url: "/article" }),
    act({ do: "back" }),
  ],
  forms: [
    open("/form"),
    act(
      fill("Name", "Zoë & co"),
      fill("Email", "z@bücher.example"),
      fill("Day", "2027-02-28"),
      fill("Note", "שלום\n~*"),
      { do: "check", name: "Gift" },
      { do: "submit", name: "Order" },
    ),
    open("/form"),
    act(fill("Search", "copper 中"), enter("Search")),
  ],
  errors: [
    observe(),
    open("/form"),
    ...[
      { do: "submit", name: "Order" },
      { do: "submit", name: "Ordre" },
      { do: "follow", name: "More" },
      { do: "follow", name: "Script" },
      { do: "follow", ref: "e999" },
      fill("Code", "1"),
      fill("Day", "2027-02-30"),
      { do: "select", name: "Colour", options: ["Green"] },
    ].map((action) => act(action)),
    act(fill("Name", "Ada"), fill("Count", "10"), { do: "submit", name: "Order" }),
    open("/deep"),
    open("ftp://files.example/"),
  ],
  addresses: [
    open("/quote/^GSPC"),
    open("/a|b"),
    open("http://xn--a.example/"),
    open("http://Click here"),
    open("/links", { format: "json", budget: 4000 }),
    act({ do: "follow", name: "Link 0" }),
    act({ do: "back" }),
    act({ do: "follow", name: "Link 1" }),
  ],
  unicode: [
    open("/names"),
    ...["ɤ", "\u{10d70}\u{10d71}", "ab", "\u{10940}!", "x y", "οδος", "STRASSE", "ʕσ"].flatMap((name) => [
      act({ do: "check", name }),
      act({ do: "select", name: "Pick", options: [name] }),
    ]),
    act(fill("Site", "http://xn--a.example/"), enter("Site")),
    act(
      fill("Site", "http://a.example/"),
      fill("Text", "\u{10940}a"),
      fill("Mail", "a@\u{1ccd6}.example"),
      enter("Text"),
    ),
    ...ODD_PATTERNS.flatMap((_, at) => [
      open("/patterns", { budget: 60 }),
      act(fill(`Field ${at}`, at === 0 ? "\u{3d000}" : "\u{10940}"), enter(`Field ${at}`)),
    ]),
    open("/nesting"),
  ],
  encodings: ENCODINGS.flatMap((encoding) => [
    open(`/encoded/${encoding}`),
    act(fill("Word", "é中\ue78d€\u{1f600}"), enter("Word")),
  ]),
};

export const callsAt = (origin: string, calls: Call[]): Call[] =>
  calls.map(([action, payload]) => [
    action,
    String(payload.url).startsWith("/") ? { ...payload, url: origin + payload.url } : payload,
  ]);
