import { expect, test } from "vitest";
import { testServer } from "../../support/test-server.ts";
import { failureOf } from "../../web/browse.ts";
import { drive } from "./drive.ts";

test("closed shadow roots and frames of another site are read and worked", async () => {
  const other = await testServer(
    () =>
      `<label>Card name <input></label><button onclick="this.after('Paid by ' + document.querySelector('input').value)">Pay</button>`,
  );
  const elsewhere = other.origin.replace("127.0.0.1", "localhost");
  const web = await drive({
    "/": `<div id=a></div><div id=b></div><p style="height:1500px"></p><iframe src="${elsewhere}/"></iframe><script>
      for (const [host, name] of [[a, "First"], [b, "Last"]]) {
        const root = host.attachShadow({ mode: "closed" });
        root.innerHTML = "<label for=f>" + name + "</label><input id=f><button>Greet " + name + "</button>";
        root.lastChild.onclick = () => root.append("Hello " + root.getElementById("f").value);
      }</script>`,
  });
  await web.vault.allow(elsewhere);
  await web.open("/");
  await web.act({ do: "fill", name: "Last", value: "Byron" }, { do: "click", name: "Greet Last" });
  await web.act({ do: "fill", name: "Card name", value: "Ada" }, { do: "click", name: "Pay" });
  expect(await web.text()).toMatch(/Hello Byron.*Paid by Ada/s);
});

test("whatever takes a click is offered, with a name", async () => {
  const web = await drive({
    "/": `<style>.pencil { display: inline-block; width: 16px; height: 16px; cursor: pointer }</style>
      <p>Read the <span id=terms>terms</span> first. <span class=pencil></span>
      <svg id=bin width=16 height=16 aria-hidden=true class="lucide lucide-trash"><rect width=16 height=16 /></svg>
      <div><ul id=list><li>Plums<li>Figs</ul></div><details><summary>More</summary>Folded</details><output id=out></output><script>
      terms.onclick = () => out.append("terms;"); bin.onclick = () => out.append("bin;");
      list.onclick = ({ target }) => out.append(target.textContent + ";");
      document.addEventListener("click", ({ target }) => target.matches(".pencil") && out.append("edit;"));</script>`,
  });
  const { text } = await web.open("/");
  expect(text).toMatch(/Read the \[e\d+ terms\] first/);
  expect(text).toMatch(/:button Figs\]/);
  expect(text).not.toContain("Folded");
  await web.act(...["terms", "pencil", "trash", "Figs", "More"].map((name) => ({ do: "click", name })));
  expect(await web.text()).toMatch(/Folded.*terms;edit;bin;Figs;/s);
});

test("a ref stays with its row, whether a redraw replaces elements or reuses them", async () => {
  const web = await drive({
    "/": `<button onclick="rows.unshift('New ' + rows.length); draw()">Add</button><button onclick="rows.shift(); reuse()">Shift</button>
      <div id=box></div><output id=out></output><script>
      const rows = ["Ash", "Beech", "Cedar"];
      const draw = () => box.innerHTML = rows.map((row) => "<div><b>" + row + "</b> <button onclick='out.value = \\"picked \\" + this.parentNode.firstChild.textContent'>Pick</button></div>").join("");
      const reuse = () => { box.lastChild.remove(); rows.forEach((row, at) => box.children[at].firstChild.textContent = row); };
      draw();</script>`,
  });
  await web.open("/");
  const [ash, beech] = (await web.units()).filter(({ name }) => name === "Pick").map(({ ref }) => ref);
  await web.act({ do: "click", name: "Add" });
  expect((await web.act({ do: "click", ref: beech })).text).toContain("picked Beech");
  await web.act({ do: "click", name: "Shift" }, { do: "click", name: "Shift" });
  await failureOf(web.act({ do: "click", ref: ash }));
  await web.act({ do: "click", name: "Pick", in: "Cedar" }, { do: "click", ref: beech });
  expect(await web.text()).toContain("picked Beech");
});

test("a page is read once its timers and requests are done, and one that never rests says so", async () => {
  const web = await drive({
    "/": `<p id=out>Loading</p><script>setTimeout(async () => { out.textContent = await (await fetch("/data")).text() }, 200);
      (function poll() { setTimeout(poll, 100) })()</script>`,
    "/data": "Loaded late",
    "/restless": `<p id=out></p><script>(function tick(now) { out.textContent = now; requestAnimationFrame(tick) })(0)</script>`,
  });
  const { text } = await web.open("/");
  expect(text).toContain("Loaded late");
  expect(text).not.toContain("still changing");
  expect((await web.open("/restless")).text).toContain("still changing");
});

test("a secret reaches its field, and no reply, record or picture", async () => {
  const web = await drive({
    "/": `<label>Password <input type=password oninput="this.setAttribute('value', this.value); out.value = 'You typed ' + this.value; count.value = this.value.length"></label>
      <input type=hidden name=csrf value=k3Jx9QpL2mZr8VwT><output id=out style="display:block"></output> <output id=count></output>`,
  });
  await web.open("/");
  const pictures = [];
  for (const value of ["tr0ub4dor-and-3", "c0rrect-horse-9"]) {
    await web.act({ do: "fill", name: "Password", value });
    const reply = await web.observe({ screenshot: true });
    expect(reply.text).toMatch(/You typed \S+\s15/);
    expect(JSON.stringify(reply) + web.recorded()).not.toContain(value);
    pictures.push(JSON.stringify({ ...reply, text: "", state: "" }));
  }
  expect(pictures[0]).toContain("image/png");
  expect(pictures[1]).toBe(pictures[0]);
  expect(web.recorded()).not.toContain("k3Jx9QpL2mZr8VwT");
});
