// Each solver knows its task's kind, and takes all else from the observations.

import type { Driver } from "./drive.ts";

type Solver = (web: Driver, text: string) => Promise<unknown>;

const click = (name: string, more = {}) => ({ do: "click", name, ...more });
const fill = (name: string, value: string) => ({ do: "fill", name, value });
const byRef = (ref: string, verb = "click", more = {}) => ({ do: verb, ref, ...more });
const SUBMIT = click("Submit");

function parts(text: string, pattern: RegExp) {
  const found = pattern.exec(text);
  if (!found) throw new Error(`${pattern} is not in:\n${text}`);
  return found.slice(1) as [string, string, string, string];
}
const refsOf = (text: string, pattern: string) =>
  [...text.matchAll(new RegExp(`\\[(e\\d+)${pattern}`, "g"))].map(([, ref]) => ref!);
/** What follows the last mention of some words, which is past the task's own. */
const after = (text: string, words: string) => text.slice(text.indexOf(words, text.indexOf(words) + 1));

async function slideTo(web: Driver, wanted: number) {
  const read = async () => Number(parts(await web.text(), /handle\]\n(?:\[e\d+:checkbox )?(-?\d+)/)[0]);
  for (let now = await read(); now !== wanted; now = await read()) {
    const press = { do: "press", name: "slider handle", key: now < wanted ? "ArrowRight" : "ArrowLeft" };
    await web.act(...Array(Math.min(Math.abs(wanted - now), 20)).fill(press));
  }
}

async function pickDate(web: Driver, field: string, date: string) {
  const [month, day, year] = date.split("/").map(Number) as [number, number, number];
  await web.act(click(field));
  for (;;) {
    const [name, shownYear] = parts(await web.text(), /([A-Z][a-z]+)\s(20\d\d)\b/);
    const distance = (year - Number(shownYear)) * 12 + month - 1 - new Date(`${name} 1, 2000`).getMonth();
    if (distance === 0) return web.act(click(String(day)));
    await web.act(click(distance < 0 ? "Prev" : "Next"));
  }
}

const MENU_ICONS: Record<string, string> = {
  disk: "Save",
  "seek-start": "Prev",
  stop: "Stop",
  play: "Play",
  "seek-end": "Next",
  zoomin: "Zoom In",
  zoomout: "Zoom Out",
};
const COLOURS: Record<string, string> = {
  red: "#e60000",
  orange: "#ff9900",
  yellow: "#ffff00",
  green: "#008a00",
  blue: "#0066cc",
  purple: "#9933ff",
};
const STYLES: Record<string, string> = { bold: "bold", italics: "italic", underlined: "underline" };

export const SOLVERS: Record<string, Solver> = {
  async "book-flight"(web, text) {
    const [best, from, to, date] = parts(text, /Book the (\w+) one-way flight from: (.*) to: (.*) on ([\d/]+)/);
    for (const [field, place] of [
      ["From:", from],
      ["To:", to],
    ] as const) {
      await web.act(fill(field, place));
      const offered = (await web.units()).filter(({ role }) => role === "button");
      const wanted = place.length === 3 ? `(${place})` : place;
      await web.act(byRef(offered.find(({ name }) => name?.includes(wanted))!.ref!));
    }
    await pickDate(web, "Departure Date", date);
    await web.act(click("Search"));
    const flights = [...(await web.text()).matchAll(/(\d+)h (\d+)m[^[]*\[(e\d+):button Book flight for \$(\d+)/g)];
    const cost = ([, hours, minutes, , price]: string[]) =>
      best === "cheapest" ? Number(price) : Number(hours) * 60 + Number(minutes);
    await web.act(byRef(flights.sort((a, b) => cost(a) - cost(b))[0]![3]!));
  },
  async "choose-date"(web, text) {
    await pickDate(web, "Date:", parts(text, /Select ([\d/]+)/)[0]);
    await web.act(SUBMIT);
  },
  async "click-collapsible"(web, text) {
    await web.act(click(parts(text, /(Section #\d+)/)[0]));
    await web.act(byRef(refsOf(await web.text(), ":button[a-z:]* Submit").at(-1)!));
  },
  "click-dialog": (web) => web.act(click("Close")),
  "click-link": (web, text) => {
    const [word] = parts(text, /link "(.*)"/);
    return web.act(byRef(refsOf(text, ` ${word.replaceAll(".", "\\.")}\\]`)[0]!));
  },
  async "click-menu-2"(web, text) {
    const label = /labeled "(.*)"/.exec(text)?.[1] ?? MENU_ICONS[parts(text, /\((\S+) icon\)/)[0]]!;
    await web.act(click("Menu"));
    if (!(await web.text()).includes(` ${label}]`)) await web.act({ do: "hover", name: "Playback" });
    await web.act(click(label));
  },
  "click-tab": (web, text) => web.act(click(parts(text, /on (Tab #\d)/)[0])),
  async "drag-items"(web, text) {
    const [name, where] = parts(text, /\nDrag (\S+) (.*)/);
    const items = [...text.matchAll(/\[e\d+:button (\S+)\]/g)].map(([, item]) => item!);
    const at = items.indexOf(name);
    const place = /top/.test(where)
      ? 0
      : /bottom/.test(where)
        ? items.length - 1
        : /^up/.test(where)
          ? at - 1
          : /^down/.test(where)
            ? at + 1
            : Number(parts(where, /(\d)/)[0]) - 1;
    await web.act({ do: "drag", name, to: items[place] });
  },
  async "email-inbox"(web, text) {
    const [sender, task] = parts(text, /email by (\w+) and (.*)/);
    const icon = /the (trash|star) icon/.exec(task)?.[1];
    if (icon) return web.act(byRef(refsOf(after(text, sender), `:button ${icon}`)[0]!));
    await web.act(click(sender), click(task.startsWith("reply") ? "Reply" : "Forward"));
    const form = await web.text();
    const value = /"(.*)"/.exec(task)?.[1] ?? parts(task, /to (\w+)\./)[0];
    await web.act(byRef(refsOf(form, ":textbox")[0]!, "fill", { value }), byRef(refsOf(form, ":button send")[0]!));
  },
  "form-sequence-3": (web, text) => {
    const [option, button] = parts(text, /Choose (.*) from .* labeled "(.*)"/);
    return web.act({ do: "select", name: "dropdown", options: [option] }, click(button));
  },
  async "form-sequence"(web, text) {
    const [value, nth] = parts(text, /Select (-?\d+) .* the (\d)/);
    await slideTo(web, Number(value));
    await web.act(byRef(refsOf(await web.text(), ":checkbox")[Number(nth) - 1]!, "check"), SUBMIT);
  },
  async "login-user-popup"(web, text) {
    const [user, password] = parts(text, /username "(.*)" and the password "(.*?)"/);
    const login = () => web.act(fill("Username", user), fill("Password", password), click("OK"));
    await login().catch(() => web.act(click("Cancel")).then(login));
  },
  async "order-food"(web, text) {
    const named = /each item: (.*)/.exec(text)?.[1]?.split(", ");
    const [count, kind] = named ? ["", ""] : parts(text, /Order (\d+) items that are (.*)/);
    const wanted = named ?? Array<string>(Number(count)).fill(kind);
    await web.act(
      ...wanted.map((words) => byRef(refsOf(after(text, words), "(?::button)? \\+\\]")[0]!)),
      click("Order!"),
    );
  },
  async "phone-book"(web, text) {
    const [name, property] = parts(text, /Find (\w+) .* their (\w+)/);
    while (!(await web.text()).includes(`## ${name} `)) await web.act(click(">"));
    await web.act(byRef(parts(await web.text(), new RegExp(`${property}: \\[(e\\d+)`, "i"))[0]));
  },
  "scroll-text-2": (web, text) =>
    web.act(byRef(refsOf(text, ":textbox")[0]!, "scroll", { to: parts(text, /to the (\w+)/)[0] }), SUBMIT),
  async "search-engine"(web, text) {
    const [words, nth] = parts(text, /enter "(.*?)".* the (\d+)/);
    await web.act(fill("search-text", words), click("Search"));
    const page = Math.ceil(Number(nth) / 3);
    if (page > 1) await web.act(click(String(page)));
    await web.act(byRef(refsOf(await web.text(), " [A-Z]")[(Number(nth) - 1) % 3]!));
  },
  async "social-media"(web, text) {
    const [user, action] = parts(text, /user (@\w+), click on the "(.*)"/);
    const isIcon = /^(?:Reply|Retweet|Like)$/.test(action);
    const post = text.slice(text.search(new RegExp(`${user} \\d`)));
    await web.act(byRef(refsOf(post, `:button ${isIcon ? action.toLowerCase() : "more"}`)[0]!));
    if (!isIcon) await web.act(byRef(refsOf(await web.text(), `:button ${action}`)[0]!));
  },
  async terminal(web, text) {
    const run = async (value: string) => {
      const field = refsOf(await web.text(), ":textbox")[0]!;
      return web.act(byRef(field, "fill", { value }), byRef(field, "press", { key: "Enter" }));
    };
    await run("ls");
    const files = parts(await web.text(), /\bls\n(.*)/)[0].split(" ");
    const extension = /extension (\.\S+)/.exec(text)?.[1];
    await run(`rm ${files.find((file) => (extension ? file.endsWith(extension) : !file.includes(".")))}`);
  },
  async "text-editor"(web, text) {
    const [editor, content] = parts(text, /\[(e\d+):textbox:editor\]="(.*)"/);
    const word = /the text (\S+) the/.exec(text)?.[1];
    const press = (key: string, count = 1) => Array(count).fill(byRef(editor, "press", { key }));
    if (!word) await web.act(...press("Control+a"));
    else
      await web.act(
        ...press("Control+Home"),
        ...press("ArrowRight", content.indexOf(word)),
        ...press("Shift+ArrowRight", word.length),
      );
    const [kind, value] = parts(text, /the (style|color) (\w+)/);
    await web.act(
      ...(kind === "style" ? [click(STYLES[value]!)] : [click("picker label"), click(COLOURS[value]!)]),
      SUBMIT,
    );
  },
  async "use-slider"(web, text) {
    await slideTo(web, Number(parts(text, /Select (-?\d+)/)[0]));
    await web.act(SUBMIT);
  },
};
