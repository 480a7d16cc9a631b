import { expect, it } from "vitest";
import { kindOfField, kindOfParameter } from "./classify.ts";
import { detectInBody } from "./detect.ts";

it.each([
  [{ name: "user[password_confirmation]" }, "password"],
  [{ autocomplete: "section-a new-password" }, "password"],
  [{ name: "otp_token" }, "code"],
  [{ name: "2fa_code" }, "code"],
  [{ name: "code", label: "Enter the 6-digit code we sent to your phone" }, "code"],
  [{ type: "textarea", label: "Backup codes:" }, "code"],
  [{ type: "password", name: "cvv2" }, "card"],
  [{ name: "number", label: "Card number (16 digits)" }, "card"],
  [{ label: "API key" }, "token"],
  [{ name: "code", label: "Postal code" }, undefined],
  [{ label: "PIN code" }, undefined],
  [{ name: "password_hint", label: "Password hint" }, undefined],
  [{ name: "q", label: "Search for a password" }, undefined],
  [{ label: "Boarding pass" }, undefined],
  [{ label: "Name on card" }, undefined],
  [{ type: "email", label: "Reset password" }, undefined],
])("the field %j is for %s", (field, kind) => expect(kindOfField({ type: "text", ...field })).toBe(kind));

it.each([
  ["X-Auth-Token", "abc", "token"],
  ["__RequestVerificationToken", "abc", "token"],
  ["csrfmiddlewaretoken", "abc", "token"],
  ["_wpnonce", "abc", "token"],
  ["key", "9f8e7d6c5b4a3f2e", "token"],
  ["key", "name", undefined],
  ["token", "ethereum", undefined],
  ["nextPageToken", "9f8e7d6c5b4a3f2e", undefined],
  ["code", "SUMMER2024", undefined],
  ["csrf-param", "authenticity_token", undefined],
  ["show_password", "true", undefined],
])("the parameter %s=%s holds %s", (name, value, kind) => expect(kindOfParameter(name, value)).toBe(kind));

it.each(["?key=", "%26token%3Da", '<input "', "<input a", 'token="', "<textarea a>"])(
  "a page of nothing but %s is searched in linear time",
  (piece) => expect(detectInBody(piece.repeat(20_000), new Map())).toEqual([]),
);
