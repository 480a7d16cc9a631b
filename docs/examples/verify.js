// Checks an export offline, against a key that you got from its owner, and lists its steps: node verify.js FILE KEY

import { formatReport, openHistory, readLog, verify } from "counterfoil/verify";

const [file, key] = process.argv.slice(2);
const report = await verify(file, { key });
console.log(formatReport(report));
if (!report.ok) process.exit(1);

const history = await openHistory(file);
for await (const { receipt, outcome } of readLog(history)) {
  console.log(receipt.sequence, JSON.stringify([receipt.intent, outcome.error?.code ?? "ok"]));
}
history.close();
