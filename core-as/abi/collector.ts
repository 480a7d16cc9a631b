// Mark and sweep, in place of the minimal runtime's collector; asconfig.json makes the swap. A step makes hundreds of
// small objects that all die with it, and splitting and merging their blocks in the heap took half of the kernel's time.
// So swept blocks wait in a list for each size, and the next objects take them from there.

const HEADER: usize = 16;
const GRAIN_BITS: usize = 4;
const LARGEST_SPARE: usize = 2048;
/** Blocks beyond this go back to the heap, so that one large call does not keep its memory. */
const MAX_SPARE_BYTES: usize = 1 << 20;

/** What precedes each object. The compiler knows where its type and size lie. */
@unmanaged
class Header {
  /** The next object, or the next spare block of this size. */
  next: usize;
  /** The last collection that reached it. */
  reached: u32;
  typeId: u32;
  size: u32;
}

const spares = memory.data(i32(((LARGEST_SPARE >> GRAIN_BITS) + 1) * sizeof<usize>()));
let spareBytes: usize = 0;
let newest: usize = 0;
let collection: u32 = 0;

/** Objects that have been reached, and whose members have not. */
let pending: usize = 0;
let pendingBytes: usize = 0;
let pendingCapacity: usize = 0;

function grainsFor(size: usize): usize {
  return (size + (1 << GRAIN_BITS) - 1) >> GRAIN_BITS;
}

function takeBlock(size: usize): usize {
  if (size > LARGEST_SPARE) {
    // The sum below must not wrap around. The heap refuses far less.
    assert(size < 1 << 30);
    return heap.alloc(HEADER + size);
  }
  const grains = grainsFor(size);
  const list = spares + grains * sizeof<usize>();
  const block = load<usize>(list);
  if (!block) return heap.alloc(HEADER + (grains << GRAIN_BITS));
  store<usize>(list, changetype<Header>(block).next);
  spareBytes -= HEADER + (grains << GRAIN_BITS);
  return block;
}

function release(header: Header): void {
  if (usize(header.size) > LARGEST_SPARE || spareBytes > MAX_SPARE_BYTES) {
    heap.free(changetype<usize>(header));
    return;
  }
  const grains = grainsFor(header.size);
  const list = spares + grains * sizeof<usize>();
  header.next = load<usize>(list);
  store<usize>(list, changetype<usize>(header));
  spareBytes += HEADER + (grains << GRAIN_BITS);
}

/** `__new` */
export function allocate(size: usize, typeId: i32): usize {
  const header = changetype<Header>(takeBlock(size));
  header.next = newest;
  header.reached = collection;
  header.typeId = typeId;
  header.size = u32(size);
  newest = changetype<usize>(header);
  return newest + HEADER;
}

/** `__renew` */
export function reallocate(old: usize, size: usize): usize {
  const header = changetype<Header>(old - HEADER);
  const fresh = allocate(size, header.typeId);
  memory.copy(fresh, old, min<usize>(size, header.size));
  return fresh;
}

/** `__visit`. Static objects have a header too, and can lead to others. */
export function reach(object: usize, _cookie: u32): void {
  if (!object) return;
  const header = changetype<Header>(object - HEADER);
  if (header.reached === collection) return;
  header.reached = collection;
  if (pendingBytes === pendingCapacity) {
    pendingCapacity = max<usize>(pendingCapacity << 1, 1024);
    pending = pending ? heap.realloc(pending, pendingCapacity) : heap.alloc(pendingCapacity);
  }
  store<usize>(pending + pendingBytes, object);
  pendingBytes += sizeof<usize>();
}

/** `__collect`. Only globals are roots, so it must run between calls. */
export function collect(): void {
  collection++;
  __visit_globals(0);
  while (pendingBytes > 0) {
    pendingBytes -= sizeof<usize>();
    __visit_members(load<usize>(pending + pendingBytes), 0);
  }

  let address = newest;
  newest = 0;
  while (address) {
    const header = changetype<Header>(address);
    address = header.next;
    if (header.reached !== collection) release(header);
    else {
      header.next = newest;
      newest = changetype<usize>(header);
    }
  }
}
