import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { read, sketch, spokenText } from "../../../tests/support/read-page.ts";

const units = (html: string) => sketch(read(html));

describe("structure", () => {
  test.each<[string, string, string[]]>([
    [
      "wrappers vanish",
      "<div><div><span>One</span> <b>two</b></div><div>three</div></div>",
      ["text One two", "text three"],
    ],
    ["a link stays in its sentence", "<p>See <a href=/x> this </a>now.", ["text See this now.", "  link this"]],
    ["separators between links are dropped", "<a href=/a>A</a> | <a href=/b>B</a>", ["link A", "link B"]],
    ["a lone sign is kept", "<p>–</p>", ["text –"]],
    [
      "an item that is one link is that link",
      "<ol><li><a href=/a>A</a><li>B",
      ["list:ordered", "  link A", "  listitem B"],
    ],
    ["lists nest", "<ul><li>A<ul><li>B</ul></ul>", ["list", "  listitem A", "    list", "      listitem B"]],
    ["headings have levels", "<h2>A <img alt=B></h2><p role=heading aria-level=4>C", ["heading:2 A B", "heading:4 C"]],
    ["a heading in pre", "<pre>a\n<h2> B  C</h2> d</pre>", ["text:pre a", "heading:2 B C", "text:pre  d"]],
    ["a linked heading", "<h1><a href=/a>A</a></h1>", ["heading:1 A", "  link A"]],
    ["a heading inside a link", "<a href=/a><h3>A</h3></a>", ["heading:3 A", "  link A"]],
    ["pre keeps its spacing", "<pre>\n a  b\r\n\tc</pre>", ["text:pre  a  b\n\tc"]],
    ["an image waits for its sentence", "<p>A <img alt=Chart> B <img alt=''>", ["text A B", "image Chart"]],
    ["an icon link beside a worded one", "<a href=/a><img src=i></a><a href=/a>A</a>", ["link A"]],
    ["a nameless link to nowhere", "<a href=#><img src=i></a>", []],
    ["an icon link alone", "<a href=/a/edit?id=1><img src=i></a>", ["link edit"]],

    ["a script's link", "<a href='javascript:go()'>Go</a>", ["link Go [inert]"]],
    ["a script's button", "<div role=button aria-expanded=true>Menu</div>", ["button Menu [expanded,inert]"]],
    [
      "closed details can be read",
      "<details><summary>More</summary>Text</details>",
      ["region:details More", "  text Text"],
    ],
    ["only open dialogs", "<dialog>A</dialog><dialog open>B</dialog>", ["region:dialog", "  text B"]],
    [
      "a region's heading is said once",
      "<nav aria-labelledby=h><h2 id=h>Go</h2></nav>",
      ["region:navigation", "  heading:2 Go"],
    ],
    ["noscript is shown", "<noscript><p>A</p></noscript><template>B</template><script>C</script>", ["text A"]],
    ["srcdoc frames are read", `<iframe title=T srcdoc="<p>In">No</iframe>`, ["region:frame T", "  text In"]],
    [
      "other frames are links",
      "<iframe title=Map src=/m></iframe><iframe src=/t width=0></iframe>",
      ["link:frame Map"],
    ],
    ["framesets", "<frameset><frame name=menu src=/m></frameset>", ["link:frame menu"]],
    ["unseen characters", "<p>a\u00adb&nbsp; c\u202e\x1b&#xd800;", ["text ab c\ufffd"]],
  ])("%s", (_name, html, expected) => expect(units(html)).toEqual(expected));

  test("a link whose label differs keeps its visible words as a description", () => {
    expect(read("<a href=/a aria-label=More>Lisbon</a>").units[1]!.description).toBe("Lisbon");
  });

  test("destinations resolve against the base, in frames too", () => {
    const page = read(`<base href=/b/><a href="c?d">A</a><iframe srcdoc="<a href=e>B</a>"></iframe>`);
    const destinations = page.units.flatMap((unit) => unit.destination ?? []);
    expect(destinations).toEqual(["https://example.test/b/c?d", "https://example.test/b/e"]);
  });

  test("a link left open does not swallow the page", () => {
    const page = read(`<a href=/a>Top<p>${"Word ".repeat(100)}</p><form><input name=q></form>`);
    expect(page.units.map((unit) => unit.role)).toEqual(["page", "link", "text", "text", "form", "textbox"]);
  });
});

describe("long text", () => {
  test.each([
    ["English", "Dr. Smith went to the U.S. Senate to talk about it. ", "it."],
    ["Chinese", "今天天气很好，我们一起去公园散步吧。", "。"],
    ["Hindi", "यह एक लंबा वाक्य है, जो यहाँ समाप्त होता है। ", "।"],
  ])("%s is cut after sentences", (_language, sentence, ending) => {
    const pieces = read(`<p>${sentence.repeat(40)}`).units.slice(1);
    expect(pieces.map((piece) => piece.kind)).toEqual([undefined, ...pieces.slice(1).map(() => "continued")]);
    expect(pieces.filter((piece) => piece.name.length > 300 || !piece.name.endsWith(ending))).toEqual([]);
    expect(pieces.length).toBeGreaterThan(2);
  });

  test("pre is cut between lines", () => {
    const text = Array.from({ length: 200 }, (_, i) => `  line ${i}${i % 7 ? "" : "\n"}`).join("\n");
    const pieces = read(`<pre>${text}</pre>`).units.slice(1);
    expect(pieces.map((piece) => piece.name).join("\n")).toBe(text);
    expect(pieces.length).toBeGreaterThan(2);
  });
});

describe("zones", () => {
  const zones = (html: string) =>
    Object.fromEntries(read(html).units.flatMap((unit) => (unit.name ? [[unit.name.split(" ")[0], unit.zone]] : [])));

  test("come from landmarks", () => {
    expect(
      zones("<header>A</header><nav>B</nav><main>C<footer>D</footer></main><aside>E</aside><footer>F</footer>G"),
    ).toEqual({ A: "banner", B: "navigation", C: "main", D: "main", E: "aside", F: "footer", G: "content" });
  });

  test("are guessed where there are none", () => {
    const story = `<p>Story ${"word ".repeat(50)}`.repeat(4);
    const html = `<div id=header>A</div><ul><li><a href=/1>B</a><li><a href=/2>B</a><li><a href=/3>B</a></ul>
      <div class=has-sidebar><div>${story}</div><div class=sidebar>C</div></div><div class=siteFooter>D</div>`;
    expect(zones(html)).toEqual({ A: "banner", B: "navigation", Story: "main", C: "aside", D: "footer" });
  });
});

describe("any page", () => {
  const WRAPPERS = [
    ..."p div span b h2 ul li pre nav section details summary fieldset legend form blockquote button dl dd".split(" "),
    ...["table", "tr", "td", "th", "caption", "a href=/x", "div class=error", "div class=sidebar", "div role=button"],
  ];
  const ATOMS = [
    "@ ",
    "@ ",
    " @. ",
    "@ ".repeat(70),
    `@${"😀".repeat(200)} `,
    "<br>",
    "<hr>",
    "<img alt='@ '>",
    "<input aria-label=f>",
    "<label>@ <b>@ </b><input type=radio></label>",
  ];
  const { markup } = fc.letrec<{ markup: string; node: string }>((tie) => ({
    markup: fc.array(tie("node"), { maxLength: 5 }).map((nodes) => nodes.join("")),
    node: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(...ATOMS),
      fc
        .tuple(fc.constantFrom(...WRAPPERS), tie("markup"))
        .map(([tag, inner]) => `<${tag}>${inner}</${tag.split(" ")[0]}>`),
      tie("markup").map((inner) => `<table><tr><th>@ <th>@ <tr><td>${inner}<td>@ </table>`),
    ),
  }));

  test("says every visible word exactly once, in well-formed units", () => {
    fc.assert(
      fc.property(markup, (template) => {
        let count = 0;
        const page = read(template.replaceAll("@", () => `w${count++}z`));
        const said = (spokenText(page).match(/w\d+z/g) ?? []).sort();
        expect(said).toEqual(Array.from({ length: count }, (_, i) => `w${i}z`).sort());
        page.units.forEach((unit, index) => {
          expect(unit.parent < index && unit.name.isWellFormed()).toBe(true);
          if (unit.span) expect(page.units[unit.parent]!.name.slice(...unit.span)).toBe(unit.name);
        });
      }),
      { numRuns: 400 },
    );
  });
});
