// A vault in a page. Its notes outlive a reload, and the page verifies their history each time that it draws them.

import { openVault, render } from "counterfoil/web";

const form = document.querySelector("form");
const status = document.querySelector("[role=status]");
addEventListener("unhandledrejection", ({ reason }) => status.replaceChildren(reason.message));

const vault = await openVault({ name: "notes" });

async function draw() {
  render(document.querySelector("#notes"), await vault.run("notes.list"), {
    onIntent: ({ action, payload }) => vault.run(action, payload).then(draw),
  });
  const { ok, steps } = await vault.verify();
  status.textContent = ok ? `All ${steps} steps verify.` : "The history does not verify.";
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  await vault.run("notes.add", { text: form.elements.text.value });
  form.reset();
  await draw();
});

await draw();
form.querySelector("button").disabled = false;
