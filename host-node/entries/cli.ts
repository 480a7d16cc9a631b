#!/usr/bin/env node
import { statSync } from "node:fs";
import { main } from "../cli/main.ts";
import { installedFile } from "../client/installation.ts";

const writtenAt = (name: string): number => statSync(installedFile(name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
if (writtenAt("catalog.json") < writtenAt("cli.js")) (await import("../catalog/build.ts")).buildListing();

main(process.argv.slice(2));
