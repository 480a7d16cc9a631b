// A vault in a page. Its notes outlive a reload, and the page verifies their history each time that it draws them.

import { openVault, render } from "counterfoil/web";

const form = document.querySelector("form");
const add = form.querySelector("button");
const status = document.querySelector("[role=status]");
addEventListener("unhandledrejection", ({ reason }) => status.replaceChildren(reason.message));

/** One tab holds the vault at a time. Another says so, and takes over when that one closes. */
async function open() {
  for (;;) {
    try {
      return await openVault({ name: "notes" });
    } catch (error) {
      status.textContent = error.message;
      if (error.code !== "vault_busy") throw error;
      status.textContent = "These notes are open in another tab. Close it, and they will appear here.";
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  }
}

const vault = await open();

/** "Next page" asks for `notes.list` with a cursor. After any other intent, the newest notes are drawn. */
async function run({ action, payload }) {
  const step = await vault.run(action, payload);
  const list = action === "notes.list" ? step : await vault.run("notes.list");
  render(document.querySelector("#notes"), list, { onIntent: run });
  document.querySelector("#newest").hidden = !payload?.cursor;
  const { ok, steps } = await vault.verify();
  status.textContent = ok ? `All ${steps} steps verify.` : "The history does not verify.";
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = form.elements.text.value;
  // Emptied at once, so that a double click adds one note.
  form.reset();
  await run({ action: "notes.add", payload: { text } }).catch((error) => {
    form.elements.text.value ||= text;
    throw error;
  });
});
document.querySelector("#newest").addEventListener("click", () => run({ action: "notes.list" }));

await run({ action: "notes.list" });
add.disabled = false;
