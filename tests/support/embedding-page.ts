// What tests and benchmarks reach inside Chromium, as the global `kit`.

import * as library from "counterfoil/web";
import { openDatabase } from "../../host-web/ports/store/database.ts";
import { indexedDbStore } from "../../host-web/ports/store/indexeddb-store.ts";
import { rate } from "../bench/report.ts";
import { STORE_CONTRACT } from "../store-contract.ts";
import * as script from "./fixed-script.ts";
import { tally } from "./tally.ts";

const kit = { ...library, ...script, openDatabase, indexedDbStore, rate, STORE_CONTRACT, tally };
export type Kit = typeof kit;
Object.assign(globalThis, { kit });
