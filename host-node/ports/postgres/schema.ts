// All that changes a vault is a procedure that commits before it answers. So a client that stops, at any moment, holds no lock.

import { failure } from "../../../host-shared/base/errors/failure.ts";
import { PATIENCE_MS, type PostgresDatabase } from "./database.ts";

const VERSION = 1;
/** Any number would do, so long as every process takes the same advisory lock. */
const CREATION_LOCK = 0x636f756e746572n;

const TABLES = `
CREATE TABLE counterfoil.version AS SELECT ${VERSION} AS version;
CREATE TABLE counterfoil.writers (
  id uuid PRIMARY KEY,
  renewed timestamptz NOT NULL,
  lease interval NOT NULL
);
CREATE TABLE counterfoil.vaults (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name text COLLATE "C" NOT NULL UNIQUE,
  length bigint NOT NULL DEFAULT 0,
  imported bigint NOT NULL DEFAULT 0, -- the length that an import must reach before the vault opens
  writer uuid,
  claim uuid UNIQUE, -- new at each opening, and checked by every write
  turn bigint NOT NULL DEFAULT 0 -- the claim's writes so far
) WITH (fillfactor = 50);
CREATE TABLE counterfoil.log (
  vault bigint, sequence bigint, entry bytea NOT NULL, PRIMARY KEY (vault, sequence)
) WITH (toast_tuple_target = 8160);
CREATE TABLE counterfoil.blobs (vault bigint, hash text COLLATE "C", body bytea NOT NULL, PRIMARY KEY (vault, hash));
CREATE TABLE counterfoil.snapshots (vault bigint PRIMARY KEY, sequence bigint NOT NULL, trees bytea NOT NULL);
ALTER TABLE counterfoil.snapshots ALTER trees SET STORAGE EXTERNAL;
CREATE TABLE counterfoil.private (vault bigint, name text COLLATE "C", sealed bytea NOT NULL, PRIMARY KEY (vault, name));

-- In place of foreign keys, which would cost every entry a lookup.
CREATE FUNCTION counterfoil.remove_contents() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  DELETE FROM counterfoil.log WHERE vault = OLD.id;
  DELETE FROM counterfoil.blobs WHERE vault = OLD.id;
  DELETE FROM counterfoil.snapshots WHERE vault = OLD.id;
  DELETE FROM counterfoil.private WHERE vault = OLD.id;
  RETURN NULL;
END $$;
CREATE TRIGGER remove_contents AFTER DELETE ON counterfoil.vaults
  FOR EACH ROW EXECUTE FUNCTION counterfoil.remove_contents();`;

/**
 * Stronger settings, such as remote_apply, stand. A statement_timeout ends the wait for a synchronous standby with no more
 * than a warning, so a commit that lasted about that long is not vouched for.
 */
const COMMIT_DURABLY = `
  IF current_setting('synchronous_commit') = 'off' THEN PERFORM set_config('synchronous_commit', 'on', true); END IF;
  COMMIT;
  IF clock_timestamp() - statement_timestamp() > 0.9 * nullif(current_setting('statement_timeout'), '0')::interval THEN
    RAISE query_canceled USING MESSAGE = 'the commit was not confirmed within statement_timeout';
  END IF;`;

/** No writer could renew while the server was down, so a restart begins every lease anew. */
const IS_LIVE = "greatest(renewed, pg_postmaster_start_time()) + lease > clock_timestamp()";

const RENEW = `
CREATE PROCEDURE counterfoil.renew(me uuid, lease_ms integer, released uuid[]) LANGUAGE plpgsql AS $$ BEGIN
  UPDATE counterfoil.vaults SET writer = NULL, claim = NULL WHERE claim = ANY (released);
  INSERT INTO counterfoil.writers VALUES (me, clock_timestamp(), lease_ms * interval '1 ms')
    ON CONFLICT (id) DO UPDATE SET renewed = excluded.renewed, lease = excluded.lease;
  DELETE FROM counterfoil.writers
    WHERE id IN (SELECT id FROM counterfoil.writers WHERE NOT (${IS_LIVE}) FOR UPDATE SKIP LOCKED);
  ${COMMIT_DURABLY}
END $$;`;

const CLAIM = `
CREATE PROCEDURE counterfoil.claim(vault_name text, me uuid, my_claim uuid, importing bigint, INOUT answer text)
LANGUAGE plpgsql AS $$
DECLARE
  seen counterfoil.vaults;
BEGIN
  INSERT INTO counterfoil.vaults (name) SELECT vault_name
    WHERE NOT EXISTS (SELECT FROM counterfoil.vaults WHERE name = vault_name) ON CONFLICT DO NOTHING;
  SELECT * INTO seen FROM counterfoil.vaults WHERE name = vault_name;

  IF seen.claim IS DISTINCT FROM my_claim THEN
    answer := '{"refusal": "busy"}';
    IF seen.writer = me OR EXISTS (SELECT FROM counterfoil.writers WHERE id = seen.writer AND ${IS_LIVE}) THEN
      RETURN;
    END IF;
    UPDATE counterfoil.vaults SET writer = me, claim = my_claim, turn = 0
      WHERE id = seen.id AND claim IS NOT DISTINCT FROM seen.claim RETURNING * INTO seen;
    IF NOT FOUND THEN RETURN; END IF;

    IF importing > 0 AND (seen.length = 0 OR seen.length < seen.imported) THEN
      DELETE FROM counterfoil.log WHERE vault = seen.id AND sequence < seen.length;
      UPDATE counterfoil.vaults SET length = 0, imported = importing WHERE id = seen.id RETURNING * INTO seen;
    END IF;
  END IF;

  answer := json_build_object(
    'id', seen.id,
    'length', greatest(seen.length, (SELECT max(sequence) + 1 FROM counterfoil.log WHERE vault = seen.id)),
    'refusal', CASE WHEN importing = 0 AND seen.length < seen.imported THEN 'half imported' END);
  ${COMMIT_DURABLY}
END $$;`;

/** A turn that is sent again is applied again, to the same effect. One that arrives after a later turn is refused. */
const WRITE = `
CREATE PROCEDURE counterfoil.write(
  claims uuid[], turns bigint[], lengths bigint[], places integer[], kinds text[], names text[], bodies bytea[],
  INOUT accepted text
) LANGUAGE plpgsql AS $$
DECLARE
  held bigint[] := '{}'; -- each claim's vault, or null if it is refused
  owner bigint;
  item record;
BEGIN
  FOR i IN 1 .. cardinality(claims) LOOP
    UPDATE counterfoil.vaults SET turn = turns[i], length = lengths[i]
      WHERE claim = claims[i] AND turns[i] - turn IN (0, 1) RETURNING id INTO owner;
    held[i] := owner;
  END LOOP;

  FOR item IN SELECT * FROM unnest(places, kinds, names, bodies) AS given (place, kind, name, body) LOOP
    owner := held[item.place];
    CONTINUE WHEN owner IS NULL;
    CASE item.kind
    WHEN 'entry' THEN
      INSERT INTO counterfoil.log VALUES (owner, item.name::bigint, item.body) ON CONFLICT DO NOTHING;
    WHEN 'blob' THEN
      INSERT INTO counterfoil.blobs AS kept VALUES (owner, item.name, item.body)
        ON CONFLICT (vault, hash) DO UPDATE SET body = excluded.body WHERE kept.body <> excluded.body;
    WHEN 'no-blob' THEN
      DELETE FROM counterfoil.blobs WHERE vault = owner AND hash = item.name;
    WHEN 'private' THEN
      INSERT INTO counterfoil.private VALUES (owner, item.name, item.body)
        ON CONFLICT (vault, name) DO UPDATE SET sealed = excluded.sealed;
    WHEN 'no-private' THEN
      DELETE FROM counterfoil.private WHERE vault = owner AND name = item.name;
    END CASE;
  END LOOP;

  accepted := array_to_string(held, ',', '');
  ${COMMIT_DURABLY}
END $$;`;

/** Apart from the turns, since a snapshot is only a cache: a large one holds up no step, and a failed one stops none. */
const SAVE_SNAPSHOT = `
CREATE PROCEDURE counterfoil.save_snapshot(my_claim uuid, newest bigint, body bytea) LANGUAGE plpgsql AS $$ BEGIN
  INSERT INTO counterfoil.snapshots SELECT id, newest, body FROM counterfoil.vaults WHERE claim = my_claim
    ON CONFLICT (vault) DO UPDATE SET sequence = excluded.sequence, trees = excluded.trees;
  COMMIT;
END $$;`;

const EXISTS = "EXISTS (SELECT FROM pg_tables WHERE schemaname = 'counterfoil' AND tablename = 'version')";

// It looks before it creates, since even IF NOT EXISTS needs the right to create.
const ENSURE = `
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
DO $ensure$ BEGIN
  IF ${EXISTS} THEN RETURN; END IF;
  PERFORM pg_advisory_xact_lock(${CREATION_LOCK});
  IF ${EXISTS} THEN RETURN; END IF;
  IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'counterfoil') THEN CREATE SCHEMA counterfoil; END IF;
  ${TABLES}${RENEW}${CLAIM}${WRITE}${SAVE_SNAPSHOT}
END $ensure$;
SELECT version::text FROM counterfoil.version`;

/** Creates the schema if it is not there, and refuses one of another version. */
export async function ensureSchema(database: PostgresDatabase): Promise<void> {
  const [[found] = []] = await database.queued({ text: ENSURE }, PATIENCE_MS.brief);
  if (found === String(VERSION)) return;
  const remedy = `This release of Counterfoil uses version ${VERSION}. Install the release that wrote it.`;
  throw failure("unsupported", { feature: `Version ${found} of the schema counterfoil`, remedy });
}
