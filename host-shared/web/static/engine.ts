// The static engine: a browser with scripts off, which sends the requests that such a browser would.

import { failure } from "../../base/errors/failure.ts";
import type { FieldChange, WebRequest } from "../../net/http/http.ts";
import type { ActContext, ActResult, Command, Engine, Tab } from "../contract/engine.ts";
import { needsScripts } from "../contract/needs-scripts.ts";
import type { Handle, Snapshot } from "../contract/snapshot.ts";
import { edit } from "./edits.ts";
import { CHECKABLE_TYPES } from "./forms/control-types.ts";
import { activate, linkRequest, pressEnter, staysOnPage } from "./forms/index.ts";
import { addressed, arrive, type History, type Loader, revisit } from "./history.ts";
import { StaticPage } from "./page.ts";

/** After these a browser stays where it is. */
const NO_CONTENT = new Set([204, 205]);

export const staticEngine: Engine = { name: "static", open: async () => new StaticTab() };

class StaticTab implements Tab {
  #history?: History;
  #nextHandle: Handle = 1;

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
        return { change: "edit", remark: await edit(command, this.#page.sourceOf(command.target), context.wire) };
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
    controls.setChecked(element, type === "radio" || !controls.isChecked(element));
    return { change: "edit" };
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
    return { change: goesBack ? "navigation" : "reload" };
  }

  #loader(context: ActContext): Loader {
    return {
      fetch: async (request, changes) => {
        const response = await context.wire.fetch(request, changes, context.note());
        context.onAnswer();
        return response;
      },
      read: async (response) => {
        const page = new StaticPage(response, this.#nextHandle);
        this.#nextHandle = page.nextHandle;
        return page;
      },
    };
  }
}
