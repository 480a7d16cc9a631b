// Rewrites QuickJS, in Binaryen's flat text form, so that its limits trip at the same instruction on every host. Its
// own limits are not enough: built-ins run without checking for interrupts, and C recursion overflows the host's stack.

import { MAX_DEPTH, STACK_FLOOR, STACK_TOP } from "../guest-interface.ts";

const STACK_POINTER = "$global$0";
const TRAP_IF = "if unreachable end";

const burn = (amount: string): string =>
  `global.get $fuel ${amount} i64.sub global.set $fuel global.get $fuel i64.const 0 i64.lt_s ${TRAP_IF}`;
const BURN_ONE = burn("i64.const 1");
const BURN_LENGTH = burn("local.get 2 i32.const 6 i32.shr_u i64.extend_i32_u");
const deepen = (by: number): string => `global.get $depth i32.const ${by} i32.add global.set $depth`;
const ENTER = `${BURN_ONE} ${deepen(1)} global.get $depth i32.const ${MAX_DEPTH} i32.gt_u ${TRAP_IF}`;
const LEAVE = deepen(-1);

/** `lowest` is how far down the stack has been written, which is how much the host has to wipe. */
const WATCH_STACK = `
  global.get ${STACK_POINTER} global.get $lowest i32.lt_s
  if global.get ${STACK_POINTER} global.set $lowest global.get $lowest i32.const ${STACK_FLOOR} i32.lt_s ${TRAP_IF} end`;

/** The host counts pages, since real memory is shared between runs and never shrinks. */
export const METER_IMPORTS = `(import "env" "grow" (func $grow (param i32) (result i32)))`;

export const METER_FIELDS = `
  (global $fuel (export "fuel") (mut i64) (i64.const 0))
  (global $depth (export "depth") (mut i32) (i32.const 0))
  (global $lowest (export "lowest") (mut i32) (i32.const ${STACK_TOP}))
  (func (export "unwind")
    i32.const 0 global.set $depth
    i32.const ${STACK_TOP} global.set ${STACK_POINTER}
    ;; A function that calls no other may use 128 bytes below the pointer without moving it.
    global.get $lowest i32.const ${STACK_FLOOR} global.get $lowest i32.const ${STACK_FLOOR} i32.gt_s select
    i32.const 128 i32.sub global.set $lowest
    global.get $lowest i32.const 0 i32.const ${STACK_TOP} global.get $lowest i32.sub memory.fill
    i32.const ${STACK_TOP} global.set $lowest)
  (func $copy (param i32 i32 i32) ${BURN_LENGTH} local.get 0 local.get 1 local.get 2 memory.copy)
  (func $fill (param i32 i32 i32) ${BURN_LENGTH} local.get 0 local.get 1 local.get 2 memory.fill)
  (func $demote (param f64) (result f32)
    local.get 0 f32.demote_f64 f32.const nan local.get 0 local.get 0 f64.eq select)`;

const REPLACED: Record<string, string> = {
  "memory.copy": "call $copy",
  "memory.fill": "call $fill",
  "memory.size": "i32.const 0 call $grow",
  "memory.grow": "call $grow",
  // QuickJS gives every NaN that becomes a value one bit pattern. Narrowing one is where a processor could choose again.
  "f32.demote_f64": "call $demote",
};

/** Takes one function, from its `(func` line to its closing parenthesis. */
export function meterFunction(text: string): string {
  const lines = text.split("\n").map((line) => line.trim());
  const declarations = lines.filter((line) => line.startsWith("("));
  const body = lines.slice(declarations.length, -1);
  // One that calls no other cannot recurse, and between its loops it does a bounded amount of work.
  const [enter, leave] = body.some((line) => line.startsWith("call")) ? [ENTER, LEAVE] : ["", ""];

  const metered = body.map((line) => {
    const [instruction = "", operand] = line.split(" ");
    if (instruction === "loop") return `${line} ${BURN_ONE}`;
    if (instruction === "return") return `${leave} return`;
    if (instruction === "global.set" && operand === STACK_POINTER) return `${line} ${WATCH_STACK}`;
    return REPLACED[instruction] ?? line;
  });
  return [...declarations, enter, ...metered, leave, ")"].join("\n");
}
