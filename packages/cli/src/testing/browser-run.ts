import { type Chromium, type Launch, launchChromium, listTargets, type Target } from './chromium.js';
import { GoneError } from './devtools.js';
import type { ExtensionFolder } from './extension-folder.js';
import { SCREENS } from './kit-names.js';
import { AttachedScreen } from './screen.js';
import { until } from './until.js';

const CLOSING_MS = 10_000;

interface WorkerVersion {
  scriptURL: string;
  runningStatus: string;
  versionId: string;
}

/**
 * One run of the browser, from start to quit. It works through pages that have no tab, so the only tabs are the
 * person's and the agents', and it never attaches to one of those.
 */
export class BrowserRun {
  readonly #origin: string;
  #settings!: AttachedScreen;
  /** A page in the extension's origin that runs none of its code, and so keeps no worker alive. */
  idlePage!: AttachedScreen;

  private constructor(
    readonly chromium: Chromium,
    readonly extension: ExtensionFolder,
  ) {
    this.#origin = `chrome-extension://${extension.id}`;
  }

  static async start(extension: ExtensionFolder, launch: Omit<Launch, 'extension'>): Promise<BrowserRun> {
    const run = new BrowserRun(await launchChromium({ ...launch, extension: extension.path }), extension);
    try {
      await run.#load();
      return run;
    } catch (error) {
      await run.chromium.quit();
      throw error;
    }
  }

  async #load(): Promise<void> {
    const { id, path, permissions } = this.extension;
    // Any file of this origin has the settings' API, and the page itself is slow to load.
    this.#settings = await this.#open('chrome://extensions/strings.m.js', true);
    const loaded = await this.#settings.evaluate<{ id: string }[], []>('chrome.developerPrivate.getExtensionsInfo()');
    // Branded Chrome ignores --load-extension. This also says what is wrong with an extension that did not load.
    if (!loaded.some((extension) => extension.id === id))
      await this.chromium.devtools.send('Extensions.loadUnpacked', { path });
    if (permissions.includes('userScripts')) await this.allowUserScripts(true);
    this.idlePage = await this.open('manifest.json', true);
  }

  async #open(url: string, hidden: boolean): Promise<AttachedScreen> {
    const { devtools } = this.chromium;
    const { targetId } = await devtools.send<Target>('Target.createTarget', {
      url,
      ...(hidden && { hidden, background: true }),
    });
    return AttachedScreen.attach(devtools, targetId);
  }

  #changeSetting(method: string, ...args: unknown[]): Promise<unknown> {
    return this.#settings.evaluate(`chrome.developerPrivate.${method}(...${JSON.stringify(args)})`);
  }

  /** Opens one of the extension's pages in front, or with no tab at all. */
  open(page: string, hidden: boolean): Promise<AttachedScreen> {
    return this.#open(`${this.#origin}/${page}`, hidden);
  }

  /** Reports each prompt window once, as it opens. */
  async watchPrompts(onOpen: (targetId: string) => void): Promise<void> {
    const seen = new Set<string>();
    const onTarget = ({ targetInfo: { targetId, url } }: { targetInfo: Target }): void => {
      if (!url.startsWith(`${this.#origin}/${SCREENS.prompt}#`) || seen.has(targetId)) return;
      seen.add(targetId);
      onOpen(targetId);
    };
    this.chromium.devtools.on('Target.targetCreated', onTarget).on('Target.targetInfoChanged', onTarget);
    await this.chromium.devtools.send('Target.setDiscoverTargets', { discover: true, filter: [{ type: 'page' }] });
  }

  /** Whether a page has gone, or is going. Commands already fail while Chrome still lists it. */
  closesSoon(targetId: string): Promise<boolean> {
    const isGone = async (): Promise<boolean> =>
      (await listTargets(this.chromium.devtools)).every((target) => target.targetId !== targetId);
    return until('a page to close', isGone, CLOSING_MS).catch((error) => error instanceof GoneError);
  }

  async consentTo(patterns: readonly string[]): Promise<void> {
    for (const pattern of patterns) await this.#changeSetting('addHostPermission', this.extension.id, pattern);
  }

  async withdraw(pattern: string): Promise<void> {
    await this.#changeSetting('removeHostPermission', this.extension.id, pattern);
  }

  async allowUserScripts(userScriptsAccess: boolean): Promise<void> {
    await this.#changeSetting('updateExtensionConfiguration', { extensionId: this.extension.id, userScriptsAccess });
  }

  async stopWorker(): Promise<void> {
    const { devtools } = this.chromium;
    // A running worker is not always among the targets. It may be woken again at once, so only an event
    // tells that it stopped.
    await new Promise<void>((resolve, reject) => {
      let asked = false;
      const onChange = ({ versions }: { versions: WorkerVersion[] }): void => {
        const worker = versions.find(({ scriptURL }) => scriptURL.startsWith(this.#origin));
        if (worker?.runningStatus === 'stopped') {
          devtools.off('ServiceWorker.workerVersionUpdated', onChange);
          resolve();
        } else if (worker && !asked) {
          asked = true;
          this.idlePage.send('ServiceWorker.stopWorker', { versionId: worker.versionId }).catch(reject);
        }
      };
      devtools.on('ServiceWorker.workerVersionUpdated', onChange);
      this.idlePage.send('ServiceWorker.enable').catch(reject);
    });
    await this.idlePage.send('ServiceWorker.disable');
  }
}
