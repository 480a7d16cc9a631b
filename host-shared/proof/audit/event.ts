export type EventKind =
  | "saw"
  | "did"
  | "tried"
  | "asked"
  | "waited"
  | "approved"
  | "rejected"
  | "withdrew"
  | "sent"
  | "got back"
  | "ran"
  | "added"
  | "called"
  | "refused"
  | "failed"
  | "created"
  | "installed"
  | "uninstalled"
  | "granted"
  | "revoked"
  | "allowed"
  | "disallowed"
  | "restricted"
  | "unrestricted"
  | "settled"
  | "pruned"
  | "noted"
  // A feature may bring verbs of its own.
  | (string & {});

/** One thing that a step did. `text` goes on from `kind`: "approved" "a12 for scout: POST https://…". */
export type Happening = {
  kind: EventKind;
  text: string;
  /** Whether it changed the world, the vault's data or who may do what, or asked to. */
  change: boolean;
  /** The address or the tool that it concerns. */
  target?: string;
  /** The HTTP status. */
  status?: number;
  /** Set on an error, a refusal and a status of 400 or more. A wait for approval is none of those. */
  failed?: true;
  /** The page's own messages, quoted. */
  said?: string;
  /** The approval whose story it is part of, and from the decision on, who gave it. */
  approval?: string;
  approver?: string;
};

/** A line of the timeline. Every string in it is safe to print. */
export type AuditEvent = {
  step: number;
  /** The commit's time, in ISO 8601 and UTC. */
  time: string;
  role: string;
  /** The name that the caller gave, or `operator`. */
  actor: string;
  action: string;
} & Happening;
