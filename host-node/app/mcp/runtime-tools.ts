import { watchFile } from "node:fs";
import { readFile } from "node:fs/promises";
import type { RuntimeTool } from "../../toolkit/feature.ts";
import { features } from "../features.ts";

const POLL_MS = 250;

/** The tools that features list at run time. They are read from the vault's files, so that a list waits for no daemon. */
export class RuntimeTools {
  readonly #sources: { file: string; list(text: string): Promise<RuntimeTool[]> }[];
  #known: RuntimeTool[] = [];

  constructor(vault: string) {
    this.#sources = features.flatMap(({ mcpTools }) => (mcpTools ? { ...mcpTools, file: mcpTools.file(vault) } : []));
  }

  async list(): Promise<RuntimeTool[]> {
    const lists = this.#sources.map(({ file, list }) => readFile(file, "utf8").then(list, () => []));
    this.#known = (await Promise.all(lists)).flat();
    return this.#known;
  }

  async find(name: string): Promise<RuntimeTool | undefined> {
    const isNamed = ({ tool }: RuntimeTool): boolean => tool.name === name;
    return this.#known.find(isNamed) ?? (await this.list()).find(isNamed);
  }

  watch(onChange: () => void): void {
    for (const { file } of this.#sources) {
      watchFile(file, { interval: POLL_MS, persistent: false }, (now, before) => {
        if (now.mtimeMs === before.mtimeMs && now.ino === before.ino) return;
        this.#known = [];
        onChange();
      });
    }
  }
}
