// The static engine: a browser with scripts off, which sends the requests that such a browser would.

import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import type { FieldChange, WebRequest } from "../../net/http/http.ts";
import type { ActContext, ActResult, Command, EditCommand, Engine, Tab, TypedField } from "../contract/engine.ts";
import { fieldsOf } from "../contract/field-keys.ts";
import { needsScripts } from "../contract/needs-scripts.ts";
import type { Handle, Snapshot } from "../contract/snapshot.ts";
import { edit } from "./edits.ts";
import { CHECKABLE_TYPES } from "./forms/control-types.ts";
import { activate, linkRequest, pressEnter, staysOnPage } from "./forms/index.ts";
import { addressed, arrive, type History, type Loader, revisit, withTyped } from "./history.ts";
import { loadHtml } from "./html.ts";
import { StaticPage } from "./page.ts";

/** After these a browser stays where it is. */
const NO_CONTENT = new Set([204, 205]);

export const staticEngine: Engine = { name: "static", open: async () => new StaticTab() };

class StaticTab implements Tab {
  #history?: History;
  #nextHandle: Handle = 1;
  #keys?: { page: StaticPage; byHandle: Map<Handle, string> };

  async act(command: Command, context: ActContext): Promise<ActResult> {
    switch (command.do) {
      case "navigate":
        return this.#send(addressed(command.url), context, command.file);
      case "resume":
        return this.#send(command.approved.request, context, command.approved.path);
      case "back":
      case "reload":
        return this.#revisit(command.do === "back", context);
      case "save":
        return this.#save(context, command.file);
      case "follow":
        return this.#follow(command, context);
      case "click":
        if ((command.count ?? 1) > 1) throw needsScripts("A double click");
        return this.#click(command.target, context, command.file);
      case "press":
        if (command.key !== "Enter") throw needsScripts("A key other than Enter", "Use fill, check or select.");
        if (command.target === undefined) throw needsScripts("A key with no target", "Name the field.");
        return this.#press(pressEnter, command.target, context);
      case "hover":
      case "drag":
      case "scroll":
      case "dialog":
        throw needsScripts(`The action ${command.do}`);
      case "wait":
        return {};
      default:
        return this.#edit(command, context);
    }
  }

  async snapshot(): Promise<Snapshot> {
    return this.#page.snapshot();
  }

  savepoint(): () => void {
    const history = this.#history;
    const undoEdits = history?.page.savepoint();
    return () => {
      this.#history = history;
      undoEdits?.();
    };
  }

  handOver(): readonly TypedField[] | undefined {
    return this.#history?.visits.at(-1)?.isRepeatable ? this.#typed : undefined;
  }

  get keptBytes(): number {
    return this.#history?.visits.reduce((sum, { kept }) => sum + (kept?.body.length ?? 0), 0) ?? 0;
  }

  close(): void {
    this.#history = undefined;
  }

  get #page(): StaticPage {
    if (!this.#history) throw failure("no_page");
    return this.#history.page;
  }

  get #typed(): readonly TypedField[] {
    return this.#history?.visits.at(-1)?.typed ?? [];
  }

  set #typed(typed: readonly TypedField[]) {
    this.#history &&= withTyped(this.#history, typed);
  }

  async #edit(command: EditCommand, context: ActContext, label?: string): Promise<ActResult> {
    const { target } = command;
    const page = this.#page;
    const source = page.sourceOf(target);
    const remark = await edit(command, source, context.wire);
    if (this.#keys?.page !== page) {
      this.#keys = { page, byHandle: new Map(Array.from(fieldsOf(page.snapshot()), ([key, handle]) => [handle, key])) };
    }
    const field = this.#keys.byHandle.get(target) ?? "";
    const final: EditCommand =
      command.do === "replace" ? { do: "fill", target, value: source.controls.valueOf(source.element) } : command;
    // Uploads add up, where any other edit replaces the last.
    const others = this.#typed.filter((typed) => typed.field !== field || command.do === "upload");
    this.#typed = [...others, { field, label: label ?? context.labelOf(target) ?? "", edit: final }];
    return { change: "edit", remark };
  }

  /** Types into a fresh load of a page what the last one held. Resolves to a remark if some of it no longer fits. */
  async #retype(typed: readonly TypedField[], context: ActContext): Promise<string | undefined> {
    this.#typed = [];
    const fields = fieldsOf(this.#page.snapshot());
    const lost: string[] = [];
    for (const { field, label, edit } of typed) {
      const target = fields.get(field);
      try {
        if (target === undefined) lost.push(label);
        else await this.#edit({ ...edit, target }, context, label);
      } catch (error) {
        if (!(error instanceof CounterfoilError)) throw error;
        lost.push(label);
      }
    }
    return lost.length > 0 ? `could not keep what was typed in: ${lost.join(", ")}` : undefined;
  }

  async #follow({ target, url, file }: Command & { do: "follow" }, context: ActContext): Promise<ActResult> {
    const page = this.#page;
    const request = target === undefined ? addressed(url) : linkRequest(page.sourceOf(target), page.referrerPolicy);
    if (file === undefined && staysOnPage(request.url, page.url)) {
      return { jumpedTo: request.url, remark: "a place on this page" };
    }
    return this.#send({ ...request, from: page.url }, context, file);
  }

  async #click(target: Handle, context: ActContext, file?: string): Promise<ActResult> {
    const { element, controls } = this.#page.sourceOf(target);
    const type = controls.typeOf(element);
    if (!CHECKABLE_TYPES.has(type)) return this.#press(activate, target, context, file);
    return this.#edit({ do: "check", target, isChecked: type === "radio" || !controls.isChecked(element) }, context);
  }

  async #press(press: typeof activate, target: Handle, context: ActContext, file?: string): Promise<ActResult> {
    const page = this.#page;
    const source = page.sourceOf(target);
    const outcome = await press(source, {
      seed: context.seed,
      referrerPolicy: page.referrerPolicy,
      // A form and its controls are in one frame, whose handles are consecutive.
      labelOf: ({ index }) => context.labelOf(target - source.element.index + index),
    });
    if ("request" in outcome) return this.#send({ ...outcome.request, from: page.url }, context, file, outcome.changes);
    const type = source.controls.typeOf(source.element);
    const isEdit = file === undefined && (type === "reset" || type === "textarea");
    if (!isEdit) throw failure("not_submitted", { reason: outcome.nothing });
    const formOf = (handle: Handle): unknown => source.controls.ownerOf(page.sourceOf(handle).element);
    if (type === "reset") this.#typed = this.#typed.filter(({ edit }) => formOf(edit.target) !== formOf(target));
    return { change: "edit", remark: outcome.nothing };
  }

  #save(context: ActContext, file?: string): Promise<ActResult> {
    const { url } = this.#page;
    if (!this.#history?.visits.at(-1)?.isRepeatable) throw failure("not_repeatable", { url });
    return this.#send({ ...addressed(url), from: url }, context, file);
  }

  /** Loads the answer to a request into the tab, or with `file` saves it. */
  async #send(request: WebRequest, context: ActContext, file?: string, changes?: FieldChange[]): Promise<ActResult> {
    if (file !== undefined) {
      const { path, bytes, status } = await context.wire.download(request, file, context.note());
      context.onAnswer();
      return { remark: `HTTP ${status}, saved ${bytes} bytes as ${path}` };
    }
    const loader = this.#loader(context);
    const response = await loader.fetch(request, changes);
    const { status, method, url } = response;
    const { page, visits = [] } = this.#history ?? {};
    if (page && request.from && NO_CONTENT.has(status)) return { remark: `HTTP ${status}, so the page stays` };
    const isSamePage = method === "GET" && url === page?.url;
    this.#history = await arrive(response, isSamePage ? visits.slice(0, -1) : visits, loader);
    return { change: "navigation" };
  }

  async #revisit(goesBack: boolean, context: ActContext): Promise<ActResult> {
    const visits = this.#history?.visits ?? [];
    this.#history = await revisit(goesBack ? visits.slice(0, -1) : visits, this.#loader(context), goesBack);
    if (!goesBack) return { change: "reload" };
    const { url, typed } = visits.at(-2) ?? {};
    // A redirect may have led to another form, for which that text was not meant.
    const remark = typed && url === this.#page.url ? await this.#retype(typed, context) : undefined;
    return { change: "navigation", remark };
  }

  #loader(context: ActContext): Loader {
    return {
      fetch: async (request, changes) => {
        const response = await context.wire.fetch(request, changes, context.note());
        context.onAnswer();
        return response;
      },
      read: async (response) => {
        const page = new StaticPage(response, this.#nextHandle, await loadHtml(response, context.wire));
        this.#nextHandle = page.nextHandle;
        return page;
      },
    };
  }
}
