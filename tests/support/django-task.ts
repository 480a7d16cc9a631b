import type { Action } from "../../host-shared/web/actions/requests.ts";
import { APP_PASSWORD } from "./real-app.ts";

/** One call. `shows` is what its reply must hold for an agent to go on: the last message, and the next controls. */
export type TaskStep = { actions?: Action[]; goal: string; shows: string[] };

export const NEW_PASSWORD = "plum-Harbour-71";

const fill = (name: string, value: string): Action => ({ do: "fill", name, value });
const follow = (name: string, place?: string): Action => ({ do: "follow", name, ...(place && { in: place }) });
const submit = (name: string): Action => ({ do: "submit", name });

/** Log in, add a user, make her staff, filter by staff, change her email, and delete her with confirmation. */
export const DJANGO_TASK: TaskStep[] = [
  { goal: "log in", shows: ["Username", "Password", "Log in"] },
  {
    actions: [fill("Username", "admin"), fill("Password", APP_PASSWORD), submit("Log in")],
    goal: "users",
    shows: ["Users"],
  },
  { actions: [follow("Users")], goal: "add user", shows: ["Add user"] },
  {
    actions: [follow("Add user")],
    goal: "username password save",
    shows: ["Username", "Password", "Password confirmation", "Save"],
  },
  {
    actions: [
      fill("Username", "carol"),
      fill("Password", NEW_PASSWORD),
      fill("Password confirmation", NEW_PASSWORD),
      submit("Save"),
    ],
    goal: "staff status, save",
    shows: ["was added successfully", "Staff status", "Save"],
  },
  {
    actions: [{ do: "check", name: "Staff status" }, submit("Save")],
    goal: "filter by staff status",
    shows: ["was changed successfully", "By staff status", "Yes"],
  },
  { actions: [follow("Yes", "By staff status")], goal: "carol", shows: ["carol"] },
  { actions: [follow("carol")], goal: "email address, save", shows: ["Email address", "Save"] },
  {
    actions: [fill("Email address", "carol@example.test"), submit("Save")],
    goal: "carol",
    shows: ["was changed successfully", "carol@example.test"],
  },
  { actions: [follow("carol", "carol@example.test")], goal: "delete", shows: ["Delete"] },
  { actions: [follow("Delete")], goal: "confirm delete", shows: ["Yes, I’m sure"] },
  { actions: [submit("Yes, I'm sure")], goal: "deleted", shows: ["was deleted successfully"] },
];

/** The same task for one who knows the labels. It goes on only from a page that reports success. */
export const DJANGO_BATCH: Action[] = DJANGO_TASK.flatMap(({ actions = [], shows: [first = ""] }) =>
  first.endsWith("successfully") ? [...actions, { do: "expect", text: first }] : actions,
);

type CallTool = (
  tool: string,
  fields: Record<string, unknown>,
) => Promise<{ text: string; state: string; isError: boolean }>;

/** Runs the task through the MCP tools, and returns each reply. With a budget, each call also states its goal. */
export async function runDjangoTask(call: CallTool, origin: string, budget?: number): Promise<string[]> {
  const replies: string[] = [];
  let state = "";
  for (const { actions, goal } of DJANGO_TASK) {
    const view = budget === undefined ? {} : { goal, budget };
    const reply = await (actions
      ? call("web_act", { state, actions, ...view })
      : call("web_open", { url: `${origin}/admin/`, ...view }));
    if (reply.isError) throw new Error(`Call ${replies.length + 1} failed: ${reply.text}`);
    replies.push(reply.text);
    state = reply.state;
  }
  return replies;
}

/** Opens the admin, and does the task in one call. */
export async function runDjangoBatch(call: CallTool, origin: string): Promise<string[]> {
  const opened = await call("web_open", { url: `${origin}/admin/` });
  const done = await call("web_act", { state: opened.state, actions: DJANGO_BATCH });
  if (done.isError) throw new Error(`The batch failed: ${done.text}`);
  return [opened.text, done.text];
}
