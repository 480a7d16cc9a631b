import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { failureOf } from "../../web/browse.ts";
import { drive } from "./drive.ts";

const click = (name: string) => ({ do: "click", name });

test("fill, select and check work on widgets and editors", async () => {
  const web = await drive({
    "/": `<div role=switch aria-checked=false tabindex=0 onclick="this.ariaChecked = this.ariaChecked !== 'true'">Dark</div>
      <div role=combobox id=fruit aria-label=Fruit aria-controls=list tabindex=0 onclick="list.hidden = false">None</div>
      <ul role=listbox id=list hidden onclick="fruit.textContent = event.target.textContent; this.hidden = true"><li role=option>Pear<li role=option>Plum</ul>
      <div role=slider aria-label=Volume aria-valuenow=3 tabindex=0 style="height:9px" onkeydown="this.ariaValueNow -= event.key === 'ArrowLeft' ? 1 : -1"></div>
      <div contenteditable aria-label=Story><p>Old words</p></div><label>Day <input type=date></label>`,
  });
  await web.open("/");
  await web.act(
    { do: "check", name: "Dark" },
    { do: "check", name: "Dark" },
    { do: "select", name: "Fruit", options: ["Plum"] },
    { do: "fill", name: "Volume", value: "7" },
    { do: "fill", name: "Story", value: "First line\nSecond line" },
    { do: "replace", name: "Story", old: "Second", new: "Last" },
    { do: "fill", name: "Day", value: "2030-01-02" },
  );
  const units = await web.units();
  expect(units.find(({ name }) => name === "Dark")?.states).toEqual(["checked"]);
  expect(units.flatMap(({ value }) => value ?? [])).toEqual(["Plum", "7", "First line\nLast line", "2030-01-02"]);
  expect((await failureOf(web.act({ do: "select", name: "Fruit", options: ["Fig"] }))).message).toContain(
    '"Pear", "Plum"',
  );
});

test("a covered target fails by name, and a name means what the dialog holds", async () => {
  const web = await drive({
    "/": `<button onclick="out.value = 'page saved'">Save</button><button onclick="ask.showModal()">Leave</button><output id=out></output>
      <dialog id=ask>Keep your changes? <button onclick="out.value = 'dialog saved'; ask.close()">Save</button></dialog>`,
  });
  await web.open("/");
  expect((await web.act(click("Leave"))).text).toContain("A dialog covers");
  const { code, message } = await failureOf(web.act(click("Leave")));
  expect([code, message]).toEqual([
    "target_covered",
    expect.stringMatching(/"Leave" is covered by "Keep your changes/),
  ]);
  expect((await web.act(click("Save"))).text).toContain("dialog saved");
});

test("alerts are told, confirms and prompts wait for an answer, and popups are followed", async () => {
  const web = await drive({
    "/": `<button onclick="alert('Hello')">Greet</button><button onclick="out.value = 'sure: ' + confirm('Delete it?')">Delete</button>
      <button onclick="out.value = 'name: ' + prompt('Name?')">Rename</button><output id=out></output>
      <a href=/popup target=_blank>Tab</a> <button onclick="window.open('/popup')">Window</button>
      <button onclick="onbeforeunload = (event) => event.preventDefault()">Guard</button> <a href=/away>Away</a>`,
    "/popup": `<p>In the popup <button onclick="opener.out.value = 'signed in'; window.close()">Finish</button>`,
  });
  await web.open("/");
  expect((await web.act(click("Greet"))).text).toContain("Hello");
  expect((await web.act(click("Delete"))).text).toContain("Delete it?");
  expect((await failureOf(web.act(click("Greet")))).code).toBe("dialog_open");
  expect((await web.act({ do: "dialog", accept: false })).text).toContain("sure: false");
  expect((await web.act(click("Rename"), { do: "dialog", accept: true, value: "Ada" })).text).toContain("name: Ada");
  expect((await web.act(click("Tab"))).text).toContain("In the popup");
  expect((await web.act({ do: "back" })).text).toContain("name: Ada");
  expect((await web.act(click("Window"), click("Finish"))).text).toContain("signed in");
  expect((await web.act(click("Guard"), click("Away"))).text).toContain("Leave this page?");
  expect((await web.act({ do: "dialog", accept: true })).text).toContain("Done");
});

test("a virtual list scrolls, and the browser's own drag and drop works", async () => {
  const web = await drive({
    "/": `<div role=region aria-label=Results id=box style="height:100px;overflow:auto"><div id=rows style="height:20000px;box-sizing:border-box"></div></div>
      <p draggable=true ondragstart="event.dataTransfer.setData('text', 'pears')">Pears</p>
      <p ondragover="event.preventDefault()" ondrop="this.append(' holds ' + event.dataTransfer.getData('text'))">Basket</p><script>
      (box.onscroll = () => { const first = Math.floor(box.scrollTop / 20); rows.style.paddingTop = first * 20 + "px";
        rows.innerHTML = [0, 1, 2, 3, 4].map((at) => "<div style='height:20px'>Row " + (first + at) + "</div>").join(""); })()</script>`,
  });
  await web.open("/");
  expect((await web.act({ do: "scroll", in: "Results" })).text).toContain("Row 8");
  expect((await web.act({ do: "scroll", in: "Results", to: "bottom" })).text).toContain("Row 999");
  expect((await web.act({ do: "drag", name: "Pears", to: "Basket" })).text).toContain("Basket holds pears");
});

test("files go in and out through the granted folders", async () => {
  const folder = mkdtempSync(join(tmpdir(), "counterfoil-files-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "note.txt"), "a note");
  const web = await drive({
    "/": `<input type=file id=field hidden onchange="this.files[0].text().then((text) => out.value = 'got ' + text)"><output id=out></output>
      <button onclick="field.click()">Attach</button> <a href=/report>Report</a> <a href=/report download>Copy</a>
      <button onclick="Object.assign(document.createElement('a'), { download: 'a.csv', href: window.URL.createObjectURL(new Blob(['x,y'])) }).click()">Export</button>`,
    "/report": "the report",
  });
  for (const key of ["files.uploads", "files.downloads"]) await web.vault.run("config.set", { key, value: [folder] });
  await web.open("/");
  await web.act({ do: "upload", name: "Attach", file: join(folder, "note.txt") }, { do: "expect", text: "got a note" });
  for (const [name, content] of [
    ["Report", "the report"],
    ["Copy", "the report"],
    ["Export", "x,y"],
  ] as const) {
    await web.act({ do: "download", name, file: join(folder, name) });
    expect(readFileSync(join(folder, name), "utf8")).toBe(content);
  }
});

test("a page that loops or eats memory fails its own step, and the next page opens", { timeout: 90_000 }, async () => {
  const web = await drive({
    "/": `<button onclick="for (;;);">Loop</button><button onclick="for (const all = []; ; ) all.push(new Array(1e7).fill(1.5))">Eat</button>`,
  });
  await web.open("/");
  expect((await failureOf(web.act(click("Loop")))).code).toBe("page_unresponsive");
  await web.open("/");
  expect((await failureOf(web.act(click("Eat")))).code).toMatch(/page_crashed|page_unresponsive/);
  expect((await web.open("/other")).text).toContain("Done");
});

test("a prompt that asks for a credential is refused, and the text is not recorded", async () => {
  const web = await drive({ "/": `<button onclick="prompt('Enter your password')">Unlock</button>` });
  await web.open("/");
  const answering = web.act(click("Unlock"), { do: "dialog", accept: true, value: "c0rrect-h0rse" });
  expect((await failureOf(answering)).code).toBe("unsupported");
  expect(web.recorded()).not.toContain("h0rse");
});
