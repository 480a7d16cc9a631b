import { expect, test } from "vitest";
import { browse } from "./browse.ts";

test("a password field says whether it is filled", async () => {
  const web = await browse({ "/": '<form><label>PIN <input type="password" name="pin"></label></form>' });
  await web.open("/");
  const fill = async (value: string) => (await web.act([{ do: "fill", name: "PIN", value }])).text;
  expect(await fill("s3cret-enough")).toMatch(/~ \[e\d+:textbox:password:filled PIN]$/);
  expect(await fill("")).toMatch(/~ \[e\d+:textbox:password PIN]$/);
});

test("a slow refresh is offered as a link, unless it only reloads", async () => {
  const web = await browse({
    "/": '<meta http-equiv="refresh" content="5; url=/next"><p>Please wait',
    "/live": '<meta http-equiv="refresh" content="30"><p>Scores',
    "/next": "<p>Arrived",
  });
  expect((await web.open("/live")).text).not.toContain("refresh");
  const ref = /\[(e\d+):link:refresh /.exec((await web.open("/")).text)![1]!;
  expect((await web.act([{ do: "click", ref }])).text).toContain("Arrived");
});

test("a declared alert may hold the field that it blames", async () => {
  const web = await browse({
    "/": `<form><input aria-label="Name">
      <p role="alert" class="error">That code is wrong. <input aria-label="Code"></p></form>`,
  });
  expect((await web.open("/")).text).toMatch(/textbox Name]\n!! That code is wrong\.\n\[e\d+:textbox:invalid Code]/);
});

test("a table's footer comes last, wherever it is written", async () => {
  const web = await browse({
    "/": "<table><thead><tr><th>Item<th>Cost<tfoot><tr><td>Total<td>9<tbody><tr><td>Pen<td>9</table>",
  });
  expect((await web.open("/")).text).toContain("| Item | Cost\n| Pen | 9\n| Total | 9");
});
