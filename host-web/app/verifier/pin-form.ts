import { type PinOptions, Pins } from "../../../host-shared/proof/verify/pins.ts";
import { h } from "../../ui/dom.ts";

/** Takes a key and any number of checkpoints. `onPins` hears only of well-formed ones. */
export function pinForm(pins: PinOptions, onPins: (pins: PinOptions) => void): HTMLElement {
  const plain = { spellcheck: "false", autocomplete: "off" };
  const key = h("input", { ...plain, placeholder: "64 hex digits", value: pins.key });
  const checkpoint = h("textarea", { ...plain, rows: 5, placeholder: "counterfoil checkpoint 1\nkey …" });
  checkpoint.value = String(pins.checkpoint ?? "");
  const problem = h("p", { role: "alert", class: "flag bad" });

  function onsubmit(event: Event): void {
    event.preventDefault();
    const given = { key: key.value.trim() || undefined, checkpoint: checkpoint.value.trim() || undefined };
    try {
      new Pins(given);
    } catch (error) {
      problem.textContent = (error as Error).message;
      return;
    }
    onPins(given);
  }

  return h(
    "details",
    {},
    h("summary", {}, "Pin a key or a checkpoint"),
    h(
      "form",
      { onsubmit },
      h(
        "p",
        { class: "muted" },
        "Paste what you got from the owner by another route, and not from this file. Paste several checkpoints one after another. Pins stay for the next file.",
      ),
      h("label", {}, "Public key", key),
      h("label", {}, "Checkpoint", checkpoint),
      problem,
      h("button", { class: "primary" }, "Verify again"),
    ),
  );
}
