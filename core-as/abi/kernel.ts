import { Kernel, parse } from "../kernel";
import { Json } from "../kernel/json";
import { layOut } from "../kernel/layout";
import { lowerChecked } from "./canonical";
import { lift, lower, lowerCase } from "./memory";

const kernel = new Kernel();

/** An `option<json>` or a `result<_, fault>`: in both, case 1 is the one with a value. */
function lowerIfExists(value: Json): usize {
  return lowerCase(u8(value.exists), value);
}

export function kernel$admit(intent: usize, length: i32): usize {
  return lowerChecked(kernel.admit(lift(intent, length)));
}

export function kernel$call(run: u32, request: usize, length: i32): usize {
  const reply = kernel.call(run, lift(request, length));
  return lowerCase(u8(reply.isEffect), reply.body);
}

export function kernel$commit(run: u32, ending: usize, length: i32): usize {
  return lower(kernel.commit(run, lift(ending, length)));
}

export function kernel$discard(run: u32): void {
  kernel.discard(run);
}

export function kernel$link(entry: usize, length: i32): usize {
  return lowerIfExists(kernel.chain.follow(lift(entry, length), false));
}

export function kernel$apply(entry: usize, length: i32): usize {
  return lowerIfExists(kernel.chain.follow(lift(entry, length), true));
}

export function kernel$rehearse(run: u32, ending: usize, endingLength: i32, entry: usize, entryLength: i32): usize {
  return lowerIfExists(kernel.rehearse(run, lift(ending, endingLength), lift(entry, entryLength)));
}

export function kernel$read(address: usize, length: i32): usize {
  return lowerIfExists(kernel.read(lift(address, length)));
}

export function kernel$scan(range: usize, length: i32): usize {
  return lower(kernel.scan(lift(range, length)));
}

export function kernel$permits(request: usize, length: i32): usize {
  return lower(kernel.permits(lift(request, length)));
}

export function kernel$layout(widgets: usize, length: i32): usize {
  return lower(layOut(parse(lift(widgets, length))));
}

export function kernel$snapshot(): usize {
  return lower(kernel.chain.state.encode(false));
}

export function kernel$restore(trees: usize, treesLength: i32, receipt: usize, receiptLength: i32): usize {
  return lowerIfExists(kernel.restore(lift(trees, treesLength), lift(receipt, receiptLength)));
}

export function kernel$watch(): void {
  kernel.chain.state.watch();
}

export function kernel$witness(): usize {
  return lower(kernel.chain.state.encode(true));
}

export function kernel$lacksWitness(): bool {
  return kernel.chain.state.incomplete;
}
