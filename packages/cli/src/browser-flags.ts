import { join } from 'node:path';
import type { RegisterOptions } from '@genkan/node';
import { BROWSER_NAMES, locateBrowser } from '@genkan/node/admin';
import { invalid, parseChoice, parseList, parsePath } from './terminal/values.js';

/** The flags that say which browsers a command is about. */
export interface BrowserFlags {
  browser?: string[];
  userDataDir?: string[];
  manifestDir?: string[];
}

export type BrowserChoice = Required<Pick<RegisterOptions, 'browsers' | 'manifestDirs'>>;

export function parseBrowserFlags({ browser = [], userDataDir = [], manifestDir = [] }: BrowserFlags): BrowserChoice {
  const [folder] = [...userDataDir, ...manifestDir];
  if (folder && process.platform === 'win32') {
    throw invalid(folder, 'needed on Windows', 'Browsers find hosts in the registry there. Name yours with --browser.');
  }
  return {
    browsers: parseList(browser).map(
      (text) =>
        BROWSER_NAMES.find(
          (name) => locateBrowser(name).title.toLowerCase() === text.toLowerCase().replace('-', ' '),
        ) ?? parseChoice(text, BROWSER_NAMES, 'a browser that Genkan knows'),
    ),
    manifestDirs: [
      ...userDataDir.map((text) => join(parsePath(text), 'NativeMessagingHosts')),
      ...manifestDir.map(parsePath),
    ],
  };
}
