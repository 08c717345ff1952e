import { browserTools, type Policy, type PolicyField } from '@genkan/core';
import { findChoice, parseDuration, parseList, parsePath, parseSite, parseSwitch } from './terminal/values.js';

interface Flag<Value> {
  value: string;
  help: string;
  /** Reads every value that the flag was given. */
  parse(texts: string[]): Value;
}

const last = (texts: string[]): string => texts.at(-1) ?? '';
const toggle = (help: string): Flag<boolean> => ({ value: 'on|off', help, parse: (texts) => parseSwitch(last(texts)) });
const time = (help: string): Flag<number> => ({ value: 'time', help, parse: (texts) => parseDuration(last(texts)) });
const list = (value: string, help: string, parseItem: (text: string) => string | string[]): Flag<string[]> => ({
  value,
  help,
  parse: (texts) => [...new Set(parseList(texts).flatMap((item) => parseItem(item)))],
});

/** A name that is nearly a tool's would disable nothing, so `Page-Eval` and `page_eval page_click` are read as meant. */
function parseTools(text: string): string[] {
  const standard = browserTools.map(({ name }) => name);
  return (
    (findChoice(text, standard) ?? text).match(/[^\s;，、]+/g)?.map((name) => findChoice(name, standard) ?? name) ?? []
  );
}

/** Each policy field as a flag. */
export const FLAGS: { [Field in PolicyField]: Flag<Policy[Field]> } = {
  cdpMode: toggle("trusted input, through Chrome's debugger"),
  pageEval: toggle('the page_eval tool'),
  fileUpload: toggle('the page_upload tool'),
  uploadRoots: list('folders', 'folders that uploads may come from', parsePath),
  allowAllSites: toggle('every site counts as approved'),
  trustedSites: list('sites', 'sites on which agents act without asking', parseSite),
  disabledTools: list('tools', 'tools that are switched off', parseTools),
  confirmHighRiskClick: toggle('ask before clicks, keys and selections'),
  confirmTabClose: toggle('ask before closing a tab'),
  confirmPageEval: toggle('ask before each page_eval'),
  presenceConfirm: toggle('critical calls need your passkey'),
  evalMask: toggle('mask secrets in the results of page_eval'),
  confirmGraceMs: time('how long "Allow on this tab" lasts, as in 60000 or 1m'),
  confirmTimeoutMs: time('how long a prompt waits for you'),
};

export const flagName = (field: string): string =>
  `--${field.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
