// Pressing a button or Enter, and the form submission algorithm (HTML §4.10.21.2-3).

import { failure } from "../../../base/errors/failure.ts";
import { nameOfEncoding, pickEncoding } from "../../../base/text/charset.ts";
import { fromUtf8 } from "../../../base/values/json.ts";
import { boundaryFor, contentTypeOf, encodeSubmission } from "../../../net/http/form-encoding.ts";
import type { FieldChange, FormSubmission, WebRequest } from "../../../net/http/http.ts";
import { referrerHeaders } from "../../../net/http/referrer.ts";
import { attribute, type Element, hasAttribute } from "../../contract/dom.ts";
import { brief } from "../../contract/page.ts";
import { changedFields, type LabelOf, nameOf } from "./changes.ts";
import { BUTTON_TYPES, keyword, TEXT_TYPES } from "./control-types.ts";
import type { Source } from "./controls.ts";
import { entryList } from "./entry-list.ts";
import { destinationOf, hidesReferrer, staysOnPage } from "./link.ts";
import { isDropDown } from "./options.ts";
import { validate } from "./validity.ts";
import { strip } from "./values.ts";

export type SubmitContext = {
  /** Decides the multipart boundary. The same seed gives the same request. */
  seed: string;
  referrerPolicy?: string;
  labelOf?: LabelOf;
};

/** The request that a browser would send, or a sentence on why it would send none. */
export type SubmitOutcome = { request: WebRequest; changes: FieldChange[] } | { nothing: string };

const LISTED_COMPLAINTS = 8;
/** The standard also counts dates and times, but Chromium does not. */
const BLOCKS_IMPLICIT_SUBMISSION = new Set([...TEXT_TYPES, "number"]);

/** Presses a button. Given a form, presses its default button, or submits it without one. */
export async function activate(source: Source, context: SubmitContext): Promise<SubmitOutcome> {
  const { element, controls } = source;
  if (element.tag === "form") {
    const button = controls.defaultButtonOf(element);
    return button ? activate({ ...source, element: button }, context) : submit(source, null, context);
  }
  const [form, type] = [controls.ownerOf(element), controls.typeOf(element)];
  if (controls.isDisabled(element)) return { nothing: "The form's button is disabled." };
  if (!form || type === "button" || !BUTTON_TYPES.has(type)) {
    return { nothing: "This button submits no form. It needs scripts, which do not run here." };
  }
  if (type !== "reset") return submit({ ...source, element: form }, element, context);
  controls.reset(form);
  return { nothing: "The form was reset." };
}

/** Presses Enter in a control, which in most fields is implicit submission. */
export async function pressEnter(source: Source, context: SubmitContext): Promise<SubmitOutcome> {
  const { element, controls } = source;
  const [form, type] = [controls.ownerOf(element), controls.typeOf(element)];
  if (BUTTON_TYPES.has(type)) return activate(source, context);
  if (type === "textarea") {
    if (!hasAttribute(element, "readonly")) controls.fill(element, `${controls.valueOf(element)}\n`);
    return { nothing: "Enter starts a new line in this field, and does not submit." };
  }
  if (type === "select" && isDropDown(element)) return { nothing: "Enter only opens this list. Submit its form." };
  if (!form) return { nothing: "This field is in no form, so Enter submits nothing." };
  if (!controls.defaultButtonOf(form)) {
    const fields = controls.controlsOf(form).filter((each) => BLOCKS_IMPLICIT_SUBMISSION.has(controls.typeOf(each)));
    if (fields.length > 1 || fields[0] !== element) {
      return { nothing: "Enter submits a form with no button only from its one text field. Submit the form itself." };
    }
  }
  return activate({ ...source, element: form }, context);
}

async function submit(source: Source, submitter: Element | null, context: SubmitContext): Promise<SubmitOutcome> {
  const { element: form, document: tree, controls } = source;
  /** §4.10.18.6: the submitter's `formaction` overrides the form's `action`, and so on. */
  const setting = (name: string, read = attribute): string | undefined =>
    (submitter ? read(submitter, `form${name}`) : undefined) ?? read(form, name);

  if (setting("novalidate") === undefined) await requireValid(source, context.labelOf);
  if (setting("method", keyword) === "dialog") return { nothing: "This form only closes its dialog." };
  const method = setting("method", keyword) === "post" ? "POST" : "GET";
  const url = destinationOf(strip(setting("action") ?? "") || tree.url, tree);

  const encoding = await pickEncoding(attribute(form, "accept-charset"), tree.encoding);
  const submission: FormSubmission = {
    entries: entryList(controls, form, submitter, await nameOfEncoding(encoding)),
    enctype: method === "GET" ? "query" : enctypeOf(setting("enctype", keyword)),
    encoding,
    boundary: boundaryFor(context.seed),
  };
  const bytes = await encodeSubmission(submission);
  if (method === "GET") url.search = `?${fromUtf8(bytes)}`;
  if (method === "GET" && staysOnPage(url.href, tree.url))
    return { nothing: "The form leads to a place on this page." };

  // Chromium heeds a form's `rel` only when it opens a new window.
  const isHidden = hidesReferrer(form) && opensWindow(setting("target", keyword), source);
  const policy = isHidden ? "no-referrer" : context.referrerPolicy;
  const headers = referrerHeaders({ from: tree.url, to: url.href, method, policy });
  const request: WebRequest = { method, url: url.href, headers, form: submission, from: tree.url };
  if (method === "POST") {
    headers["content-type"] = contentTypeOf(submission);
    request.body = bytes;
  }
  return { request, changes: changedFields(source, context.labelOf) };
}

function opensWindow(target: string | undefined, { document: tree }: Source): boolean {
  const base = tree.elements.find((element) => element.tag === "base" && hasAttribute(element, "target"));
  return !/^(_self|_parent|_top)?$/.test(target || (base && keyword(base, "target")) || "");
}

const enctypeOf = (stated: string | undefined): FormSubmission["enctype"] =>
  stated === "multipart/form-data" || stated === "text/plain" ? stated : "application/x-www-form-urlencoded";

async function requireValid({ element: form, controls }: Source, labelOf: LabelOf | undefined): Promise<void> {
  const complaints = [...(await validate(controls, form))];
  if (complaints.length === 0) return;
  const fields = complaints
    .slice(0, LISTED_COMPLAINTS)
    .map(([control, problem]) => ({ field: brief(nameOf(control, labelOf)), problem }));
  throw failure("invalid_form", { fields, count: complaints.length });
}
