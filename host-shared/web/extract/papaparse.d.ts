// The published types need both Node's and the DOM's, and the main entry needs Node's streams.
declare module "papaparse/papaparse.min.js" {
  type Options = { delimiter: string; newline: string; preview?: number };
  const Papa: { parse(text: string, options: Options): { data: string[][]; errors: { type: string }[] } };
  export default Papa;
}
