import { Bytes } from "../kernel/bytes";

export enum Kind {
  Prose,
  Heading,
  Row,
  Link,
  Field,
  Button,
  Container,
  Image,
  Options,
}

export enum Zone {
  Main,
  Content,
  Dialog,
  Search,
  Aside,
  Banner,
  Navigation,
  Footer,
}

export enum Trait {
  Essential = 1,
  Changed = 2,
  Familiar = 4,
  Continued = 8,
  Required = 16,
  Idle = 32,
}

/** Laid out as the `block` of page.wit, so that it is read where the host put it. */
@unmanaged
export class Block {
  cost: i32;
  heading: i32;
  needs: i32;
  submit: i32;
  leadIn: i32;
  kind: u8;
  zone: u8;
  traits: u8;

  @inline
  has(trait: Trait): bool {
    return (this.traits & trait) !== 0;
  }

  get isControl(): bool {
    return this.kind === Kind.Link || this.kind === Kind.Field || this.kind === Kind.Button;
  }
}

const BLOCK_SIZE = 24;

export class Blocks {
  constructor(
    private start: usize,
    public count: i32,
    public words: Bytes,
  ) {}

  @inline
  at(index: i32): Block {
    return changetype<Block>(this.start + index * BLOCK_SIZE);
  }
}
