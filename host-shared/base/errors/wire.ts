import { shellWord } from "../values/shell-word.ts";
import type { Explanations } from "./error.ts";

type Denial = {
  origin: string;
  reason: "private" | "unchecked" | "confined" | "refused" | "scheme";
  address?: string;
  dappId?: string;
};

function explainDenial({ origin, reason, address, dappId }: Denial): string {
  const allow = `The operator can allow it: counterfoil allow ${shellWord(origin)}`;
  return {
    private: `${origin} ${address ? `leads to ${address}, which ` : ""}is a private address. ${allow}`,
    unchecked: `${origin} has no address here, so the proxy might take it to a private one. ${allow}`,
    confined: `${origin} is not among the origins of ${dappId}. The operator can install it again with that origin.`,
    refused: `${origin} is closed to the web engine, whatever is allowed.`,
    scheme: `${origin} is not an http or https address.`,
  }[reason];
}

const NETWORK_PROBLEMS: Record<string, string> = {
  dns: "has no address. Check the spelling of its name",
  connect: "did not accept a connection. Check that the server is running",
  certificate:
    "has a certificate that cannot be trusted. If a private authority signed it: counterfoil config set network.ca FILE",
  chain:
    "sent its certificate without the intermediate certificate that signed it. The site should send its whole chain. To supply the missing one, or a private authority's: counterfoil config set network.ca FILE",
  tls: "could not set up TLS. Check whether it expects http://",
  proxy: "could not be reached through the proxy. Check: counterfoil config get network.proxy",
  closed: "closed the connection before its answer was complete",
  fetch: "could not be reached, or does not let this page read its answer. Check its CORS headers and the page's CSP",
  malformed: "did not answer with valid HTTP",
  encoding: "sent a compressed body that is damaged",
  redirect: "redirected to something that is not an address",
};

type NetworkProblem = { origin: string; problem: string; detail?: string; progress?: string; retryable?: boolean };

function explainNetworkProblem({ origin, problem, detail, progress, retryable }: NetworkProblem): string {
  const uncertain = progress === "sent" && ["closed", "fetch"].includes(problem) && !retryable;
  const warning = uncertain ? " The request may have taken effect, so check before sending it again." : "";
  return `${origin}${detail ? ` (${detail})` : ""} ${NETWORK_PROBLEMS[problem]}.${warning}`;
}

type FileProblem = { path: string; problem: string; setting?: string; folders?: string[] };

function explainFileDenial({ path, problem, setting, folders = [] }: FileProblem): string {
  if (problem === "vault") return `${JSON.stringify(path)} is in the vault's own folder, which is never granted.`;
  const granted = folders.length > 0 ? `the granted folders (${folders.join(", ")})` : "any granted folder";
  return `${JSON.stringify(path)} is not in ${granted}. The operator can grant one: counterfoil config set ${setting} FOLDER`;
}

const FILE_PROBLEMS: Record<string, string> = {
  EEXIST: "already exists, and is never overwritten. Choose another name",
  ENOENT: "or its folder does not exist",
  EISDIR: "is not a regular file",
  EACCES: "cannot be opened by the vault's user",
  ENOSPC: "does not fit on the disk",
};

type SecretDenial = { name?: string; origin: string; own?: string; kind?: string; field?: string; into?: string };

function wrongField(name: string, origin: string, field: string, into: string): string {
  const problem = into === "url" ? "this request would put it in a URL, or outside a form" : "this field is not one";
  const wanted = into === "url" || into === "other" ? "any" : into;
  return (
    `The secret ${name} goes only into a ${field} field, and ${problem}. If that is meant, the operator can store it again: ` +
    `counterfoil secret set ${shellWord(name)} --origin ${shellWord(origin)} --field ${wanted}`
  );
}

export const wireErrors = {
  destination_denied: explainDenial,
  network_error: explainNetworkProblem,
  download_failed: ({ url, status }: { url: string; status: number }) =>
    `${url} answered with status ${status}, so nothing was saved.`,
  file_denied: explainFileDenial,
  file_error: ({ path, problem }: FileProblem) =>
    `${JSON.stringify(path)} ${FILE_PROBLEMS[problem] ?? `cannot be used (${problem})`}.`,
  secret_unknown: ({ name, origin, known }: { name: string; origin: string; known: string[] }) =>
    `There is no secret ${JSON.stringify(name)}.${known.length > 0 ? ` ${origin} has: ${known.join(", ")}.` : ""} ` +
    `The operator can add it: counterfoil secret set ${shellWord(name)} --origin ${shellWord(origin)}`,
  secret_denied: ({ name, origin, own, kind, field, into }: SecretDenial) =>
    into
      ? wrongField(name ?? "", origin, field ?? "", into)
      : kind
        ? `${name} is a ${kind} secret. It is sent to ${origin} in a header by itself, and cannot fill a field.`
        : `${name ? `The secret ${name}` : "A secret in this request"} belongs to ${own}, and is not sent to ${origin}.`,
  secret_expired: () =>
    "This request holds a placeholder whose secret is no longer kept. Open the page again, and fill it in again.",
  invalid_config: ({ key, problem }: { key: string; problem: string }) =>
    `The setting ${key} ${problem}. To change it: counterfoil config set ${key} VALUE`,
} satisfies Explanations;
