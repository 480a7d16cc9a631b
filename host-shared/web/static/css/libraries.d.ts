// Entry points that their published types leave out. css-tree's main one would bring all of MDN's data with it.

declare module "css-tree/parser" {
  export { parse as default } from "css-tree";
}

declare module "css-tree/utils" {
  export { ident } from "css-tree";
}

declare module "css-tree/tokenizer" {
  export { tokenize, tokenTypes } from "css-tree";
}
