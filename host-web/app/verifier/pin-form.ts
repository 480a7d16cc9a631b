import { type PinOptions, Pins } from "../../../host-shared/proof/verify/pins.ts";
import { h } from "../../ui/dom.ts";

/** What a pin form holds. If that is not well formed, the form opens and says why. */
export function readPins(form: Element): PinOptions | undefined {
  const [key, checkpoint] = [...form.querySelectorAll<HTMLInputElement>("input, textarea")].map(
    ({ value }) => value.trim() || undefined,
  );
  const problem = form.querySelector("[role=alert]") as Element;
  try {
    new Pins({ key, checkpoint });
    return { key, checkpoint };
  } catch (error) {
    problem.textContent = (error as Error).message;
    form.closest("details")?.setAttribute("open", "");
    return undefined;
  }
}

/** Takes a key and any number of checkpoints. `onPins` hears only of well-formed ones. */
export function pinForm(pins: PinOptions, submit: string, onPins: (pins: PinOptions) => void): HTMLDetailsElement {
  const plain = { spellcheck: "false", autocomplete: "off" };
  const key = h("input", { ...plain, placeholder: "64 hex digits", value: pins.key });
  const checkpoint = h("textarea", { ...plain, rows: 5, placeholder: "counterfoil checkpoint 1\nkey …" });
  checkpoint.value = String(pins.checkpoint ?? "");
  const problem = h("p", { role: "alert", class: "flag bad" });

  function onsubmit(event: Event): void {
    event.preventDefault();
    const given = readPins(event.currentTarget as Element);
    if (given) onPins(given);
  }

  return h(
    "details",
    { class: "pins" },
    h("summary", {}, "Pin a key or a checkpoint"),
    h(
      "form",
      { onsubmit },
      h(
        "p",
        { class: "muted" },
        "Paste what you got from the owner by another route, and not from this file. Paste several checkpoints one after another, or drop their files on this page. Pins stay for the next file.",
      ),
      h("label", {}, "Public key", key),
      h("label", {}, "Checkpoint", checkpoint),
      problem,
      h("button", { class: "primary" }, submit),
    ),
  );
}
