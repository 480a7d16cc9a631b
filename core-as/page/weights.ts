/** Laid out as the `weights` of page.wit. docs/web-reading.md says what each does. */
@unmanaged
export class Weights {
  version: i32;
  inflectionShare: i32;
  intentShare: i32;
  numberShare: i32;
  titleShare: i32;
  phraseShare: i32;
  neighbourShare: i32;
  headingShare: i32;
  sectionShare: i32;
  listShare: i32;
  formShare: i32;
  sideShare: i32;
  weakShare: i32;
  outlineShare: i32;
  main: i32;
  aside: i32;
  navigation: i32;
  control: i32;
  prose: i32;
  lead: i32;
  changed: i32;
  repeated: i32;
  familiar: i32;
  overflow: i32;
  required: i32;
  idle: i32;
}

/** A change to these, or to any rule of ranking, is a new version. */
export function defaultWeights(): Weights {
  const weights = changetype<Weights>(memory.data(offsetof<Weights>(), 4));
  weights.version = 2;
  weights.inflectionShare = 80;
  weights.intentShare = 70;
  weights.numberShare = 70;
  weights.titleShare = 50;
  weights.phraseShare = 40;
  weights.neighbourShare = 50;
  weights.headingShare = 35;
  weights.sectionShare = 85;
  weights.listShare = 90;
  weights.formShare = 50;
  weights.sideShare = 50;
  weights.weakShare = 35;
  weights.outlineShare = 20;
  weights.main = 80;
  weights.aside = -40;
  weights.navigation = -80;
  weights.control = 200;
  weights.prose = 150;
  weights.lead = 100;
  weights.changed = 300;
  weights.repeated = -250;
  weights.familiar = -100;
  weights.overflow = -150;

  weights.required = 30;
  weights.idle = -100;
  return weights;
}
