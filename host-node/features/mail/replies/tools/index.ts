import { contextTool, writeTool } from "./agent.ts";
import { replyDecisionCommands } from "./decisions.ts";
import { operatorTools } from "./operator.ts";

export const replyTools = [...operatorTools, ...replyDecisionCommands, contextTool, writeTool];
