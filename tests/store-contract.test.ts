import { test } from "vitest";
import { fileStore } from "../host-node/ports/folder/file-store.ts";
import { STORE_CONTRACT } from "./store-contract.ts";
import { tempDir } from "./support/temp.ts";

test.each(Object.entries(STORE_CONTRACT))("the file store %s", (_, check) => check(fileStore(tempDir())));
