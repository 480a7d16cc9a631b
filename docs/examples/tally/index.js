export async function run({ payload }, ctx) {
  const total = ((await ctx.storage.read(payload.key)) ?? 0) + payload.by;
  await ctx.storage.write(payload.key, total);
  return { total };
}
