import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Format, SERVER_NAME, type Server } from './format.js';

const BOM = '\uFEFF';

type Table = Record<string, unknown>;

/** Another program's settings, as they were read. */
export interface Settings {
  exists: boolean;
  /** The servers that it lists, or `undefined` if it has no section for them. */
  servers: Table | undefined;
  add(server: Server): void;
  setCommand(command: string): void;
  /** @param created - What `add` had to create, which goes too if nothing else is in it by now. */
  remove(created?: 'file' | 'section'): void;
}

function tableOf(value: unknown, what: string): Table {
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value as Table;
  throw new Error(`${what} is not an object`);
}

/** Replaces the file that a link points at, in one step, keeping its owner and mode. */
function overwrite(path: string, text: string): void {
  const real = fs.realpathSync(path);
  const { mode, uid, gid } = fs.statSync(real);
  if (!(mode & 0o200)) throw new Error('it is read-only');
  const draft = `${real}.${randomUUID()}.tmp`;
  try {
    fs.writeFileSync(draft, text, { mode: 0o600, flag: 'wx', flush: true });
    fs.chownSync(draft, uid, gid);
    fs.chmodSync(draft, mode);
    fs.renameSync(draft, real);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** Opens a settings file for one edit. Throws, with the reason, if it cannot be read or edited safely. */
export function openSettings(path: string, format: Format): Settings {
  const exists = fs.existsSync(path);
  const bytes = exists ? fs.readFileSync(path) : Buffer.alloc(0);
  if (!isUtf8(bytes)) throw new Error('it is not UTF-8 text');
  const whole = bytes.toString();
  const bom = whole.startsWith(BOM) ? BOM : '';
  const text = whole.slice(bom.length);

  function read(source: string): { servers: Table | undefined; ours: unknown; others: unknown } {
    const { [format.section]: section, ...rest } = tableOf(structuredClone(format.parse(source)), 'its content');
    const servers = section === undefined ? undefined : tableOf(section, `"${format.section}"`);
    const { [SERVER_NAME]: ours, ...otherServers } = servers ?? {};
    return { servers, ours, others: [rest, otherServers] };
  }
  const before = read(text);

  /** The edit is parsed again before it is written: it must have done its job, and changed nothing else. */
  function save(edited: string, isDone: (ours: Partial<Server> | undefined) => boolean): void {
    let after: typeof before | undefined;
    try {
      after = read(edited);
    } catch {}
    if (!after || !isDeepStrictEqual(after.others, before.others) || !isDone(after.ours as Server | undefined)) {
      throw new Error(`"${format.section}" is written in a way that Genkan cannot edit safely`);
    }
    if (exists) {
      overwrite(path, bom + edited);
    } else {
      fs.mkdirSync(dirname(path), { recursive: true });
      fs.writeFileSync(path, edited, { mode: 0o600 });
    }
  }

  return {
    exists,
    servers: before.servers,
    add: (server) => save(format.add(text, server), (ours) => ours?.command === server.command),
    setCommand: (command) => save(format.setCommand(text, command), (ours) => ours?.command === command),
    remove(created) {
      const edited = format.remove(text, created !== undefined && Object.keys(before.servers ?? {}).length === 1);
      save(edited, (ours) => ours === undefined);
      if (created === 'file' && ['', '{}'].includes(edited.trim())) fs.rmSync(fs.realpathSync(path));
    },
  };
}
