import { contextEntry, writeEntry } from "./agent.ts";
import { decisionCommands } from "./decisions.ts";
import { operatorEntries } from "./operator.ts";

export const replyEntries = [...operatorEntries, ...decisionCommands, contextEntry, writeEntry];
