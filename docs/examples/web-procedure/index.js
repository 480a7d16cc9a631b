// A procedure that an agent worked out once, as one intent. Targets are named, since refs differ from run to run.

export async function run({ payload: { site, user } }, ctx) {
  const act = (...actions) => ctx.web.act({ actions, format: "json", goal: "message" });

  // The dApp's session keeps its cookies, so later runs are already logged in.
  const url = `${site}/admin/auth/user/?q=${encodeURIComponent(user)}`;
  const page = await ctx.web.open({ url, format: "json", goal: "log in" });
  if (page.units.some(({ role, name }) => role === "button" && name === "Log in")) {
    await act(
      { do: "fill", name: "Username", value: "admin" },
      { do: "fill", name: "Password", secret: "django" },
      { do: "submit", name: "Log in" },
    );
  }

  await act({ do: "follow", name: user });
  const saved = await act({ do: "check", name: "Staff status" }, { do: "submit", name: "Save" });
  const message = saved.units.find(({ role }) => role === "alert")?.name;
  if (!message?.includes("successfully")) throw new Error(`Django did not save ${user}: ${message}`);
  return { message };
}
