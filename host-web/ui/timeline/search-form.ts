import type { TimelineFilter } from "../../../host-shared/proof/audit/timeline.ts";
import { h } from "../dom.ts";

const TYPING_PAUSE_MS = 250;

/** The search box and the filters. `onFilter` gets nothing when all are empty. */
export function searchForm(onFilter: (filter?: TimelineFilter) => void): HTMLFormElement {
  const input = (type: string, placeholder?: string): HTMLInputElement =>
    h("input", { type, placeholder, autocomplete: "off" });
  const search = h("input", {
    type: "search",
    "aria-label": "Search the timeline",
    placeholder: "Search what was seen, sent or got back",
  });
  const [actor, site, tool] = [input("text", "scout"), input("text", "shop.example"), input("text", "wallet.send")];
  const [since, until, changes, failures] = [input("date"), input("date"), input("checkbox"), input("checkbox")];
  const summary = h("summary", {}, "Filters");
  const textOf = ({ value }: HTMLInputElement): string | undefined => value.trim() || undefined;
  // A day is the reader's, whose zone need not be the vault's.
  const momentOf = ({ value, validity }: HTMLInputElement, time: string): string | undefined =>
    value && validity.valid ? new Date(`${value}T${time}`).toISOString() : undefined;
  for (const date of [since, until]) Object.assign(date, { min: "1970-01-02", max: "9999-12-30" });

  let timer: number | undefined;
  const apply = (): void => {
    clearTimeout(timer);
    const filters = {
      actor: textOf(actor),
      site: textOf(site),
      tool: textOf(tool),
      since: momentOf(since, "00:00"),
      until: momentOf(until, "23:59:59.999"),
      changesOnly: changes.checked || undefined,
      failuresOnly: failures.checked || undefined,
    };
    const count = Object.values(filters).filter(Boolean).length;
    summary.textContent = count > 0 ? `Filters (${count})` : "Filters";
    onFilter(count > 0 || textOf(search) ? { ...filters, search: textOf(search) } : undefined);
  };
  const soon = (): void => {
    clearTimeout(timer);
    timer = window.setTimeout(apply, TYPING_PAUSE_MS);
  };
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    apply();
  };
  const fields = Object.entries({ Agent: actor, Site: site, Tool: tool, From: since, To: until });
  const boxes = Object.entries({ "Changes only": changes, "Failures only": failures });
  const filters = h(
    "div",
    { class: "filters" },
    fields.map(([name, control]) => h("label", {}, name, control)),
    boxes.map(([name, control]) => h("label", { class: "box" }, control, name)),
  );
  const attributes = { class: "search", role: "search", onsubmit, oninput: soon };
  return h("form", attributes, search, h("button", { type: "submit" }, "Search"), h("details", {}, summary, filters));
}
