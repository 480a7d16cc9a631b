import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { act, DEPARTURES, pageOf, readCases, requestFor } from "../../../../tests/support/form-cases.ts";
import { sourceOf } from "../../../../tests/support/read-page.ts";
import { fromUtf8, utf8 } from "../../../base/values/json.ts";
import { placeholderOf } from "../../../base/values/placeholder.ts";
import type { Page } from "../../contract/page.ts";
import { activate, encodeSubmission, referrerHeaders } from "./index.ts";

const sourceNamed = (page: Page, label: string) =>
  sourceOf(page, page.units.find(({ name, role }) => name === label && role !== "text")!);

function formOf(fields: string, attributes = "") {
  const page = pageOf(`<form action=/to method=post ${attributes}>${fields}<button>Send</button></form>`);
  const labelOf = (control: unknown) => page.units.find((unit) => sourceOf(page, unit).element === control)?.name;
  return {
    page,
    controls: sourceNamed(page, "Send").controls,
    field: (label: string) => sourceNamed(page, label).element,
    async send(seed = "seed") {
      const outcome = await activate(sourceNamed(page, "Send"), { seed, labelOf });
      if ("nothing" in outcome) throw new Error(outcome.nothing);
      return { ...outcome, body: fromUtf8(outcome.request.body!) };
    },
  };
}

describe("the request that Chromium sent", () => {
  for (const formCase of readCases(join(import.meta.dirname, "../../../../tests/fixtures/forms.jsonl"))) {
    const departure = DEPARTURES[formCase.id];
    test(departure ? `differs for ${formCase.id}: ${departure}` : formCase.id, async () => {
      const request = expect(await requestFor(formCase));
      (departure ? request.not : request).toEqual(formCase.expect);
    });
  }
});

test("an invalid form names each field and its problem, and marks it until it changes", async () => {
  const { controls, field, send } = formOf(`
    <input aria-label=City required><input aria-label=Qty type=number min=1 step=2>
    <input aria-label=Pin type=password pattern="\\d+" title="Digits only">`);
  controls.fill(field("Qty"), "4");
  controls.fill(field("Pin"), "hunter2");
  await expect(send()).rejects.toMatchObject({
    code: "invalid_form",
    message:
      'The form was not sent: "City" is required; "Qty" must be in steps of 2 from 1; ' +
      '"Pin" must match the pattern "\\\\d+", described as "Digits only". Correct it and submit again.',
  });
  expect(controls.complaintOf(field("City"))).toBe("is required");
  controls.fill(field("City"), "Graz");
  expect(controls.complaintOf(field("City"))).toBeUndefined();
});

test("a secret is neither cut nor judged, whether it was filled in or the page echoed it", async () => {
  const placeholder = placeholderOf("crm", "0123456789ab");
  const { controls, field, send } = formOf(`
    <input aria-label=Pin name=p type=password maxlength=4 pattern="\\d+">
    <input name=m type=email value=${placeholder}><textarea name=t wrap=hard cols=5>${placeholder}</textarea>`);
  controls.fillSecret(field("Pin"), placeholder);
  const { request, changes } = await send();
  expect(request.form!.entries).toEqual([
    { name: "p", value: placeholder, was: "", isSecret: true },
    { name: "m", value: placeholder },
    { name: "t", value: placeholder },
  ]);
  expect(changes).toEqual([{ label: "Pin", from: "", to: "••••••••" }]);
});

test("changes list what differs from the page's own values, with a radio group as one field", async () => {
  const { page, controls, field, send } = formOf(`
    <input aria-label="Staff status" type=checkbox name=staff><input aria-label=Same name=same value=x>
    <input aria-label=Small type=radio name=size checked><input aria-label=Large type=radio name=size>
    <select aria-label=Tree name=t><option>Ash<option>Birch</select><input aria-label=Pin type=password value=old>`);
  for (const name of ["Staff status", "Large"]) await act(page, { do: "check", name });
  controls.fill(field("Same"), "x");
  controls.fill(field("Pin"), "new");
  controls.select(field("Tree"), ["Birch"]);
  expect((await send()).changes).toEqual([
    { label: "Staff status", from: "off", to: "on" },
    { label: "size", from: "Small", to: "Large" },
    { label: "Tree", from: "Ash", to: "Birch" },
    { label: "Pin", from: "••••••••", to: "••••••••" },
  ]);
});

test("values of millions of characters overflow no stack", async () => {
  const { controls, field, send } = formOf(`
    <textarea aria-label=Memo name=m wrap=hard cols=2000000000></textarea><input aria-label=Day type=date>`);
  controls.fill(field("Memo"), "😀a".repeat(3_000_000));
  expect(() => controls.fill(field("Day"), `${"0".repeat(6_000_000)}-01-01`)).toThrow("YYYY-MM-DD");
  expect((await send()).body).toContain("%0D%0A");
});

test("an upload keeps its bytes, and neither its name nor its type can add a header", async () => {
  const { controls, field, send } = formOf(
    "<input aria-label=Doc type=file name=d multiple>",
    "enctype=multipart/form-data",
  );
  controls.setFiles(field("Doc"), [
    { filename: 'é"\n.txt', type: "text/plain", bytes: utf8("a\nb") },
    { filename: "x", type: "a\r\nX: y", bytes: utf8("") },
  ]);
  const { request, body } = await send();
  const part = `--${request.form!.boundary}\r\nContent-Disposition: form-data; name="d"; filename=`;
  expect(body).toBe(
    `${part}"é%22%0A.txt"\r\nContent-Type: text/plain\r\n\r\na\nb\r\n` +
      `${part}"x"\r\nContent-Type: application/octet-stream\r\n\r\n\r\n--${request.form!.boundary}--\r\n`,
  );
  expect(await encodeSubmission(request.form!)).toEqual(request.body);
  expect((await send()).body).toBe(body);
  expect((await send("another")).body).not.toBe(body);
});

test.each([
  [undefined, "https://b.example/", "https://a.example/", "https://a.example"],
  [undefined, "https://a.example/x", "https://a.example/p?q", "https://a.example"],
  [undefined, "http://b.example/", undefined, "null"],
  ["same-origin", "https://b.example/", undefined, "null"],
  ["origin", "http://b.example/", "https://a.example/", "https://a.example"],
  ["no-referrer-when-downgrade", "https://b.example/", "https://a.example/p?q", "https://a.example"],
  ["unsafe-url", "http://b.example/", "https://a.example/p?q", "https://a.example"],
])("under the policy %s, a POST to %s has the referer %s and the origin %s", (policy, to, referer, origin) => {
  const from = "https://kim:word@a.example/p?q#part";
  expect(referrerHeaders({ from, to, method: "POST", policy })).toEqual({ referer, origin });
});
