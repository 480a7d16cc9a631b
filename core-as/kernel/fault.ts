import { Json, ObjectBuilder, object } from "./json";

/** `{code, data}`. The host puts it into words. */
export function fault(code: string, data: ObjectBuilder = object()): Json {
  return object().setText("code", code).set("data", data.build()).build();
}

export function invalidInput(path: string, problem: string): Json {
  return fault("invalid_input", object().setText("path", path).setText("problem", problem));
}

export function limitExceeded(what: string, limit: i32, unit: string = "bytes"): Json {
  return fault(
    "limit_exceeded",
    object().setText("what", what).set("limit", Json.integer(limit)).setText("unit", unit),
  );
}
