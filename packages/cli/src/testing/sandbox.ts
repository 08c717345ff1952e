import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Policy, parseWebUrl, REFERENCE_EXTENSION } from '@genkan/core';
import { createNonce, policyPatchSchema } from '@genkan/core/protocol';
import type { SiteLevel } from '@genkan/extension-kit';
import {
  type Anchor,
  anchorFor,
  attestSelf,
  createPresenceVerifier,
  type Grant,
  installHost,
  openTrustStore,
  type PresenceSubject,
  type PresenceVerifier,
  type Proof,
  registerExtension,
  type TrustStore,
} from '@genkan/node';
import { anchorId, tokenAnchor } from '@genkan/node/admin';
import { z } from 'zod';
import { Browser, type BrowserOptions, type TestBrowser } from './browser.js';
import { type ExtensionFolder, readExtension } from './extension-folder.js';
import type { OptionsPage } from './options-page.js';
import { createScratch, type Scratch } from './scratch.js';

const CLIENT_NAME = 'sandbox';

const settingsSchema = z.object({
  sites: z.record(z.string(), z.enum(['read', 'ask', 'act'])).default({}),
  policy: policyPatchSchema.default({}),
});

/** How to start one more profile. */
export interface ProfileOptions extends BrowserOptions {
  /** The sites that the person has approved already, each with its level. */
  sites?: Record<string, SiteLevel>;
}

/** How to start a sandbox. */
export interface SandboxOptions extends ProfileOptions {
  /** The fields that differ from the default policy. */
  policy?: Partial<Policy>;
}

/** A command line, as MCP clients take it. */
export interface McpCommand {
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** A throw-away browser profile and Genkan home, pinned to each other, with the calling program paired. */
export interface Sandbox extends TestBrowser {
  /** The `GENKAN_HOME`, for `createBroker({ home })`. */
  readonly home: string;
  /** Starts the MCP server, from any folder. */
  readonly mcp: McpCommand;
  /** Where the browser saves downloads. */
  readonly downloads: string;
  /** Approves a site at a level, or with `null` forgets it. */
  setSite(origin: string, level: SiteLevel | null): Promise<void>;
  /** Writes policy fields with a real proof, and accepts them in this browser. */
  setPolicy(patch: Partial<Policy>): Promise<void>;
  /** Makes any grant with a real proof, as if outside the browser: the browser has yet to accept it. */
  grant(change: Grant): Promise<void>;
  /** Starts another profile on the same home. It closes with this one, or before. */
  addProfile(options?: ProfileOptions): Promise<Sandbox>;
}

/** What the profiles of one sandbox share. */
interface Household {
  scratch: Scratch;
  trust: TrustStore;
  keyId: string;
  anchor: Anchor;
  mcp: McpCommand;
  profiles: Profile[];
}

class Profile extends Browser implements Sandbox {
  readonly home: string;
  readonly mcp: McpCommand;
  readonly downloads: string;
  readonly #household: Household;
  #presence!: PresenceVerifier;

  constructor(household: Household, extension: ExtensionFolder, folder: string, options: BrowserOptions) {
    // Chromium keeps caches, crash reports and sockets outside its profile.
    const env = { XDG_CONFIG_HOME: folder, XDG_CACHE_HOME: folder, TMPDIR: folder, ...options.env };
    super(extension, join(folder, 'profile'), { ...options, env });
    this.#household = household;
    this.home = household.trust.home;
    this.mcp = household.mcp;
    this.downloads = join(folder, 'downloads');
  }

  static async create(household: Household, options: SandboxOptions): Promise<Profile> {
    const { sites, policy } = settingsSchema.parse(options);
    const levels = Object.entries(sites).map(([site, level]) => [parseWebUrl(site).origin, level] as const);
    const extension = await readExtension(options.extension);
    const profile = new Profile(household, extension, await mkdtemp(join(household.scratch.path, 'p')), options);
    household.profiles.push(profile);
    await profile.#prepareFolder();
    await profile.start();
    await profile.inTurn(() => profile.onOptions((page) => profile.#pair(page, levels, policy), false));
    return profile;
  }

  async #prepareFolder(): Promise<void> {
    const preferences = { download: { default_directory: this.downloads }, credentials_enable_service: false };
    await mkdir(join(this.profile, 'Default'), { recursive: true });
    await writeFile(join(this.profile, 'Default', 'Preferences'), JSON.stringify(preferences));
    const manifestDirs = [join(this.profile, 'NativeMessagingHosts')];
    await registerExtension({ home: this.home, extensionId: this.extensionId, manifestDirs });
  }

  async #pair(page: OptionsPage, sites: (readonly [string, SiteLevel])[], policy: Partial<Policy>): Promise<void> {
    const { trust, keyId, anchor } = this.#household;
    const clientId = anchorId(anchor);
    await this.#enrol(page);
    if (!trust.read().clients.some(({ id }) => id === clientId)) {
      await this.#grant(page, { type: 'client_pair', name: CLIENT_NAME, anchor });
    }
    const trusted = sites.filter(([, level]) => level === 'act').map(([origin]) => origin);
    const trustedSites = [...new Set([...(policy.trustedSites ?? trust.read().policy.trustedSites), ...trusted])];
    const patch = trusted.length > 0 ? { ...policy, trustedSites } : policy;
    if (Object.keys(patch).length > 0) await this.#grant(page, { type: 'policy_set', patch });

    await page.pin(keyId);
    await page.acceptClient(clientId);
    await page.acceptPolicy(trust.read().policy);
    for (const [origin, level] of sites) if (level !== 'act') await page.setSite(origin, level);
  }

  /** Enrols this profile's passkey, and makes its extension known to the host. */
  async #enrol(page: OptionsPage): Promise<void> {
    const { trust, profiles } = this.#household;
    const { extensionId } = this;
    const [first = this] = profiles;
    const addExtension: Grant = { type: 'extension_add', id: extensionId };
    const isKnown = extensionId === REFERENCE_EXTENSION.id || trust.read().extensions.includes(extensionId);
    if (!isKnown && first !== this) await first.grant(addExtension);

    const { browserId } = await page.waitForView('the worker to start', () => true);
    this.#presence = createPresenceVerifier({ trust, browser: browserId, extensionId });
    // Only an extension's first passkey is taken on trust. A later one needs a touch of an earlier one.
    const sponsor = profiles.find((other) => other !== this && other.extensionId === extensionId);
    const proof = await sponsor?.inTurn(() => sponsor.onOptions((theirs) => this.#prove(theirs, { type: 'enroll' })));
    await this.#presence.finishEnrolment(await page.createPasskey(await this.#presence.beginEnrolment(proof)));

    if (!isKnown && first === this) {
      await this.#grant(page, addExtension);
      await page.request('reconnect', {});
    }
  }

  async #prove(page: OptionsPage, subject: PresenceSubject): Promise<Proof> {
    const request = await this.#presence.begin(subject);
    return this.#presence.verify(request, await page.touchPasskey(request.options));
  }

  async #grant(page: OptionsPage, change: Grant): Promise<void> {
    await this.#household.trust.grant(change, await this.#prove(page, change as PresenceSubject));
  }

  grant(change: Grant): Promise<void> {
    return this.inTurn(() => this.onOptions((page) => this.#grant(page, change)));
  }

  setPolicy(patch: Partial<Policy>): Promise<void> {
    return this.inTurn(() =>
      this.onOptions(async (page) => {
        await this.#grant(page, { type: 'policy_set', patch });
        await page.acceptPolicy(patch);
      }),
    );
  }

  async setSite(site: string, level: SiteLevel | null): Promise<void> {
    const { origin } = parseWebUrl(site);
    await this.onOptions((page) => page.setSite(origin, level === 'act' ? 'ask' : level));
    if (level !== 'act') return;
    await this.setPolicy({ trustedSites: [...new Set([...this.#household.trust.read().policy.trustedSites, origin])] });
  }

  addProfile(options: ProfileOptions = {}): Promise<Sandbox> {
    const { headless, env } = this.options;
    const { DISPLAY, WAYLAND_DISPLAY } = { ...process.env, ...env };
    return Profile.create(this.#household, { headless, ...options, env: { DISPLAY, WAYLAND_DISPLAY, ...options.env } });
  }

  override async close(): Promise<void> {
    const { profiles, scratch } = this.#household;
    const isFirst = profiles[0] === this;
    if (!profiles.includes(this)) return;
    const others = profiles.splice(profiles.indexOf(this), isFirst ? profiles.length : 1).slice(1);
    const results = await Promise.allSettled([this, ...others].map((profile) => profile.#quit()));
    if (isFirst) await scratch.remove();
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  #quit(): Promise<void> {
    return super.close();
  }
}

async function createHousehold(scratch: Scratch): Promise<Household> {
  const home = join(scratch.path, 'home');
  const program = fileURLToPath(new URL('genkan.js', import.meta.url));
  const trust = openTrustStore({ home });
  const key = await trust.mintKey({ store: 'file' });
  const [identity] = await Promise.all([attestSelf({ home }), installHost({ home, program })]);
  const mcp: McpCommand = { command: process.execPath, args: [program, 'mcp'], env: { GENKAN_HOME: home } };
  // A program read from stdin, or a REPL, has no script to be known by. Its MCP server can still show a token.
  const isBare = !identity.program || (identity.program.interpreter && !identity.program.script);
  const token = process.env.GENKAN_CLIENT_TOKEN || (isBare ? createNonce() : undefined);
  if (token) mcp.env.GENKAN_CLIENT_TOKEN = token;
  return { scratch, trust, keyId: key.id, anchor: token ? tokenAnchor(token) : anchorFor(identity), mcp, profiles: [] };
}

/**
 * Starts a real Chromium on a throw-away profile and home, and sets Genkan up in it as a person would: it pins a new
 * host key, enrols a passkey, pairs the calling program, and grants `sites` and `policy`. Close it when done.
 */
export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  if (process.platform === 'win32') {
    throw new Error(
      'The sandbox needs Linux or macOS: on Windows, a throw-away profile cannot have a native host of its own.',
    );
  }
  const scratch = await createScratch();
  let household: Household | undefined;
  try {
    household = await createHousehold(scratch);
    return await Profile.create(household, options);
  } catch (error) {
    await household?.profiles[0]?.close().catch(() => {});
    await scratch.remove();
    throw error;
  }
}
