#!/usr/bin/env node
import { main } from "../app/cli/main.ts";

main(process.argv.slice(2));
